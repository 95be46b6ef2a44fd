import assert from 'node:assert/strict';
import test from 'node:test';
import { receiptLine, total } from '../src/cart.js';
import { deliveryDays, shippingCost } from '../src/shipping.js';

test('adds up a cart', () => {
  const cents = total([{ price: 250, quantity: 2 }]);
  assert.equal(receiptLine('Tea', cents), 'Tea: 5.00');
});

test('ships abroad', () => {
  assert.equal(shippingCost({ country: 'FR', weight: 1 }), 1090);
  assert.equal(deliveryDays({ country: 'FR' }), 6);
});
