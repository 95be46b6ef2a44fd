import { formatPrice, receiptLine, subtotal } from './cart.js';
import { shippingCost } from './shipping.js';
import type { Order, Services } from './types.js';

function amountDue(order: any): number {
  return subtotal(order.items) + shippingCost(order);
}

export async function checkOut(order: Order, services: Services) {
  try {
    await services.charge(amountDue(order));
  } catch (error: any) {
    return `Payment failed: ${error.message}`;
  }
  services.sendReceipt(order.items.map(receiptLine).join('\n'));
  return `Order ${order.id} is paid`;
}
