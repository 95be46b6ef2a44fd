import type { Order } from './types.js';

export function recipient(order: Order): string {
  return order.customer || 'Our customer';
}

export function contact(order: Order): string {
  return order.phone || 'none';
}
