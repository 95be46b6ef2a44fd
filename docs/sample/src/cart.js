export function total(items) {
  var sum = 0;
  for (const item of items) {
    if (item.quantity > 0) sum += item.price * item.quantity;
  }
  return sum;
}

export function receiptLine(name, cents) {
  var amount = (cents / 100).toFixed(2);
  return name + ': ' + amount;
}

export function cheaperThan(item, items) {
  const limit = item.price;
  return items.filter((item) => item.price < limit);
}

// ESLint's own fix would turn Coupon into a method, which `new` cannot call.
export function models() {
  return {
    Coupon: function (code) {
      this.code = code;
    },
  };
}
