import { subtotal } from './cart.js';
import type { Order } from './types.js';

export function shippingCost(order: Order): number {
  let heavy = order.kilograms > 20;
  let cents = 490;
  if (order.country !== 'DE' && order.country !== 'AT') cents += 600;
  if (order.express && !order.member) cents *= 2;
  if (heavy || order.items.length > 30) cents += 1500;
  if (order.member && !heavy && subtotal(order.items) > 5000) cents = 0;
  return order.pickup ? 0 : cents;
}
