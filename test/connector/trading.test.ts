import { STAND_INS } from '../stand-ins';
import { trade } from './trading';

// With no buffer and few SKUs, a short run has enough oversold lines to check. `make bench ARGS=marketplaces` is the long one.
test('through kills and cuts, every listing ends right, every order is booked once, and every rejection is handled once', async () => {
  const buffer = { minUnits: 0, percent: 0, syncCover: 0 };
  const result = await trade({ standIns: STAND_INS, skus: 20, minutes: 4, seed: 1, buffer });
  expect(result.faults).toEqual([]);
  expect(Math.min(result.oversold, result.kills, result.cuts)).toBeGreaterThan(0);
});
