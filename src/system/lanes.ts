/**
 * Starts the items in order, several at a time. All lanes but the first close when `mayOverlap` says so.
 * After a failure nothing more is started, and what is under way is waited for.
 */
export async function inLanes<Item>(
  items: Item[],
  lanes: number,
  work: (item: Item, index: number) => Promise<void>,
  mayOverlap: () => boolean = () => true,
): Promise<void> {
  let next = 0;
  const errors: unknown[] = [];
  await Promise.all(
    Array.from({ length: lanes }, async (_, lane) => {
      while (next < items.length && errors.length === 0 && (lane === 0 || mayOverlap())) {
        const index = next++;
        await work(items[index]!, index).catch((error: unknown) => errors.push(error));
      }
    }),
  );
  if (errors.length > 0) throw errors[0];
}
