import fc from 'fast-check';
import { damaged } from '../../../test/support/damaged-bytes';
import { assignmentsFor, decodeAssignment, decodeSubscription, encodeSubscription } from './group-protocol';

const subscription = { address: 'ledger-0:7410', owned: [0, 2], preferred: [1], formatLevel: 2 };
const metadata = encodeSubscription(['ledger.live'], subscription);
const grantFor = (memberMetadata: Buffer) =>
  assignmentsFor([{ memberId: 'a', memberMetadata }], 3, new Map([['ledger.live', 3]]))[0].memberAssignment;
const WHOLE = { tasks: [0, 1, 2], stable: true };

function attempt<T>(decode: () => T): T | null {
  try {
    return decode();
  } catch {
    return null;
  }
}

test('a subscription comes back as it went in', () => {
  const tasks = fc.array(fc.nat(999));
  fc.assert(
    fc.property(fc.record({ address: fc.string({ unit: 'grapheme' }), owned: tasks, preferred: tasks }), (any) => {
      expect(decodeSubscription(encodeSubscription(['t'], any))).toEqual({ version: 1, formatLevel: 1, ...any });
    }),
    { seed: 1 },
  );
});

test('a damaged subscription is refused, or leads to a sound assignment', () => {
  expect(decodeAssignment(grantFor(metadata))).toMatchObject(WHOLE);
  fc.assert(
    fc.property(damaged(metadata), (bytes) => {
      if (attempt(() => decodeSubscription(bytes))) expect(decodeAssignment(grantFor(bytes))).toMatchObject(WHOLE);
    }),
    { seed: 2, numRuns: 200 },
  );
});

test('a damaged grant is refused, or has only whole tasks', () => {
  fc.assert(
    fc.property(damaged(grantFor(metadata)), (bytes) => {
      const tasks = attempt(() => decodeAssignment(bytes))?.tasks ?? [];
      expect(tasks.filter((task) => !Number.isInteger(task) || task < 0)).toEqual([]);
    }),
    { seed: 3, numRuns: 200 },
  );
});
