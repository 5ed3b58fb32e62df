import { runChaos } from './chaos';

test('one fault of each kind, on three real brokers, loses, doubles and oversells nothing', async () => {
  const { findings, faults, repliesCut } = await runChaos({ events: 30_000, faults: 8, seconds: 32, seed: 1 });
  expect(findings.slice(0, 20)).toEqual([]);
  expect(Object.values(faults)).toEqual(Array(8).fill(1));
  expect(repliesCut).toBeGreaterThan(0);
}, 480_000);
