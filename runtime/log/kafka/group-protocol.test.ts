import fc from 'fast-check';
import { damaged } from '../../../test/support/damaged-bytes';
import { decodeClaim, decodeGrant, encodeClaim, grantsFor } from './group-protocol';

const claim = { address: 'ledger-0:7410', owned: [0, 2], preferred: [1] };
const metadata = encodeClaim(['ledger.live'], claim);
const grantFor = (memberMetadata: Buffer) =>
  grantsFor([{ memberId: 'a', memberMetadata }], 3, new Map([['ledger.live', 3]]))[0].memberAssignment;
const WHOLE = { slots: [0, 1, 2], settled: true };

function attempt<T>(decode: () => T): T | null {
  try {
    return decode();
  } catch {
    return null;
  }
}

test('a claim comes back as it went in', () => {
  const slots = fc.array(fc.nat(999));
  fc.assert(
    fc.property(fc.record({ address: fc.string({ unit: 'grapheme' }), owned: slots, preferred: slots }), (any) => {
      expect(decodeClaim(encodeClaim(['t'], any))).toEqual({ version: 1, ...any });
    }),
    { seed: 1 },
  );
});

test('a damaged claim is refused, or leads to a sound assignment', () => {
  expect(decodeGrant(grantFor(metadata))).toMatchObject(WHOLE);
  fc.assert(
    fc.property(damaged(metadata), (bytes) => {
      if (attempt(() => decodeClaim(bytes))) expect(decodeGrant(grantFor(bytes))).toMatchObject(WHOLE);
    }),
    { seed: 2, numRuns: 200 },
  );
});

test('a damaged grant is refused, or has only whole slots', () => {
  fc.assert(
    fc.property(damaged(grantFor(metadata)), (bytes) => {
      const slots = attempt(() => decodeGrant(bytes))?.slots ?? [];
      expect(slots.filter((slot) => !Number.isInteger(slot) || slot < 0)).toEqual([]);
    }),
    { seed: 3, numRuns: 200 },
  );
});
