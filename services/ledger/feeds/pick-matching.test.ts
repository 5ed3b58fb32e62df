import { claimPicks, matchPicks, type Pick, type Shipment } from './pick-matching';

const pick = (at, units, more = {}): Pick => ({
  position: 0,
  at,
  units,
  source: 'increment',
  open: 0,
  used: 0,
  cancelled: 0,
  ...more,
});
const shipment = (placedAt, at, units): Shipment => ({ position: 0, placedAt, at, units, channel: null, offset: 0 });
const sameWarehouse = ({ position }, from) => position === from;
const offsets = (picks, shipments) => {
  const { taken } = matchPicks(picks, shipments, sameWarehouse);
  return shipments.map((each) => taken.get(each).reduce((total, { units }) => total + units, 0));
};

test.each([
  ['made while its order was open', pick(5, 3), 3],
  ['made as it ships', pick(9, 3), 3],
  ['larger than itself', pick(5, 7), 3],
  ['partly used', pick(5, 3, { used: 2 }), 1],
  ['made before its order', pick(1, 3), 0],
  ['made after it', pick(10, 3), 0],
  ['made elsewhere', pick(5, 3, { position: 1 }), 0],
  ['that is a count of its own instant', pick(9, 3, { source: 'count' }), 0],
  ['that is a first count', pick(5, 3, { source: 'firstCount' }), 0],
  ['that is a rise', pick(5, -3, { source: 'count' }), 0],
])('a shipment and a pick %s', (_name, made, offset) => {
  expect(offsets([made], [shipment(2, 9, 3)])).toEqual([offset]);
});

test('a long-lived order leaves to a short-lived one the only pick that can be its own', () => {
  expect(offsets([pick(5, 1), pick(2, 1)], [shipment(1, 10, 1), shipment(4, 6, 1)])).toEqual([1, 1]);
});

test('units are picked only for the orders that were open then, and only as far as the position could ship them', () => {
  const { left } = matchPicks(
    [pick(1, 5, { open: 2 }), pick(2, 4, { open: 9 }), pick(3, 9, { position: 1, open: 9 })],
    [],
    sameWarehouse,
  );
  const claims = (shippable) => [...claimPicks(left, shippable).values()];
  expect(claims([9, 9])).toEqual([2, 4, 3]);
  expect(claims([4, 1])).toEqual([2, 2, 1]);
});
