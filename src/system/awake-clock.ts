const TICK_MS = 1000;
/** A longer gap between two readings, in which this process did no work, was sleep. A child's timeout may block it for 60 s. */
const SHORTEST_SLEEP_MS = 90_000;

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

let last = { wall: Date.now(), cpu: cpuMs() };
let [awake, asleep] = [0, 0];
let ticking: NodeJS.Timeout | undefined;

/**
 * Milliseconds on a clock that stands still while the machine sleeps, and never goes back. Node has no such clock on
 * macOS, where `performance.now` and timers run on in sleep.
 */
export function awakeMs(): number {
  const now = { wall: Date.now(), cpu: cpuMs() };
  const gap = ticking ? Math.max(now.wall - last.wall, 0) : 0;
  const work = Math.round(now.cpu - last.cpu);
  const slept = gap - work > SHORTEST_SLEEP_MS ? gap - work : 0;
  asleep += slept;
  awake += gap - slept;
  last = now;
  ticking ??= setInterval(awakeMs, TICK_MS).unref();
  return awake;
}

/** How long the machine has slept since the clock was first read. */
export function asleepMs(): number {
  awakeMs();
  return asleep;
}
