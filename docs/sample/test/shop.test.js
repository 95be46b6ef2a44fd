import assert from 'node:assert/strict';
import test from 'node:test';
import { checkOut } from '../dist/checkout.js';

const order = { id: 'A1', items: [{ name: 'Tea', cents: 250, quantity: 2 }], country: 'FR', kilograms: 1 };

test('charges for the goods and the shipping, and sends a receipt', async () => {
  const calls = [];
  const record = async (value) => {
    calls.push(value);
  };
  assert.equal(await checkOut(order, { charge: record, sendReceipt: record }), 'Order A1 is paid');
  assert.deepEqual(calls, [1590, '2 × Tea: €5.00']);
});

test('says why a payment failed', async () => {
  const charge = () => Promise.reject(new Error('card expired'));
  assert.equal(await checkOut(order, { charge }), 'Payment failed: card expired');
});
