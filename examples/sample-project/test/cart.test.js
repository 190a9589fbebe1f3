import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('takes off the discount', () => {
  assert.equal(total([{ cents: 1000, quantity: 1 }], 10), 900);
});

test('charges for every piece', () => {
  assert.equal(total([{ cents: 250, quantity: 3 }]), 750);
});
