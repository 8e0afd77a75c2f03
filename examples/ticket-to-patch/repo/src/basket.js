// All amounts are in cents.
const SHIPPING = 495;
const FREE_SHIPPING_FROM = 5000;

export function subtotal(lines) {
  return lines.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
}

export function shipping(lines) {
  return subtotal(lines) > FREE_SHIPPING_FROM ? 0 : SHIPPING;
}

export function total(lines) {
  return subtotal(lines) + shipping(lines);
}
