import type { Item, Order } from './types.js';

export function subtotal(items: Item[]) {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}

export function formatPrice(cents: number) {
  let euros = (cents / 100).toFixed(2);
  return `€${euros}`;
}

function label(name: string, quantity: number): string {
  return quantity > 1 ? quantity + ' × ' + name : name;
}

export function receiptLine(item: Item): string {
  return `${label(item.name, item.quantity)}: ${formatPrice(subtotal([item]))}`;
}

export function parseQuantity(text: string): number {
  const quantity = Number(text);
  return quantity === Number.NaN ? 1 : quantity;
}
