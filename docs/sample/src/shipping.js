export function shippingCost(order) {
  var cost = 490;
  if (order.country !== 'DE' && order.country !== 'AT') cost += 600;
  if (order.express || order.perishable) cost *= 2;
  if (order.weight > 20 && !order.pallet) cost += 1500;
  if (order.member && order.total > 5000) cost = 0;
  return order.pickup ? 0 : cost;
}

export function deliveryDays(order) {
  if (order.express) {
    return 1;
  } else {
    return order.country === 'DE' ? 3 : 6;
  }
}
