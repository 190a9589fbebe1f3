/**
 * The price of a cart, in cents.
 * @param {{ cents: number, quantity: number }[]} items
 * @param {number} discountPercent
 * @returns {number}
 */
export function total(items, discountPercent = 0) {
  const sum = items.reduce((soFar, item) => soFar + item.cents, 0);
  return Math.round(sum * (1 - discountPercent / 100));
}
