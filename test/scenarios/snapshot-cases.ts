import { count, end, level, move, now, type Scenario } from '../support/scenario';

const opening = [count('P', 5, '00:00'), count('Q', 7, '00:00'), count('Q', 2, '00:00', { warehouse: 'w2' })];
const row = (sku, quantity) => count(sku, quantity, '05:00', { snapshotId: 's1' });

export const SNAPSHOT_CASES: Scenario[] = [
  {
    name: 'a partial snapshot leaves other positions alone',
    events: [...opening, row('P', 4)],
    expect: { stock: { P: level(4, 0, 4), Q: level(9, 0, 9) } },
  },
  {
    name: 'a complete snapshot zeroes what it omits, in its own warehouse',
    events: [...opening, row('P', 4), end('s1', 1, '05:00')],
    expect: { stock: { P: level(4, 0, 4), Q: level(2, 0, 2) } },
  },
  {
    name: 'the end marker may overtake its rows',
    events: [...opening, end('s1', 1, '05:00'), row('P', 4)],
    expect: { stock: { P: level(4, 0, 4), Q: level(2, 0, 2) } },
  },
  {
    name: 'a row with a blank quantity is present and unchanged',
    events: [...opening, row('P', 4), row('Q', undefined), end('s1', 2, '05:00')],
    expect: { stock: { P: level(4, 0, 4), Q: level(9, 0, 9) } },
  },
  {
    name: 'a truncated snapshot zeroes nothing, even with a repeated row',
    events: [...opening, row('P', 4), row('P', 4), end('s1', 2, '05:00'), now('1d 23:00')],
    expect: { stock: { Q: level(9, 0, 9) }, alerts: { snapshot_held: 1 } },
  },
  {
    name: 'stock that arrived after the snapshot was taken stays',
    events: [...opening, move('e1', 'N', 6, '06:00'), row('P', 4), end('s1', 1, '05:00')],
    expect: { stock: { N: level(6, 0, 6) } },
  },
  {
    name: 'a snapshot that would empty the warehouse is held',
    events: [...Array.from({ length: 40 }, (_, i) => count(`S${i}`, 3, '00:00')), row('S0', 1), end('s1', 1, '05:00')],
    expect: { stock: { S0: level(1, 0, 1), S39: level(3, 0, 3) }, alerts: { snapshot_held: 1 } },
  },
  {
    name: 'a position that turns up later with an older count or movement is zero',
    events: [...opening, row('P', 4), end('s1', 1, '05:00'), count('M', 3, '04:00'), move('e1', 'N', 6, '04:00')],
    expect: { stock: { M: level(0, 0, 0), N: level(0, 0, 0) } },
  },
  {
    name: 'the zero for an omitted position is a count like any other, and may be stale',
    events: [...opening, move('e1', 'Q', 1, '06:00'), row('P', 4), end('s1', 1, '05:00')],
    expect: { stock: { Q: level(10, 0, 3) } },
  },
  {
    name: "a snapshot of the shared stock leaves a channel's own stock alone",
    events: [...opening, count('Q', 3, '00:00', { channel: 'web' }), row('P', 4), end('s1', 1, '05:00')],
    expect: { stock: { Q: level(5, 0, 5) } },
  },
  {
    name: 'a snapshot that would zero every stocked position is held, however few they are',
    events: [...opening, row('Z', 0), end('s1', 1, '05:00')],
    expect: { stock: { P: level(5, 0, 5), Q: level(9, 0, 9) }, alerts: { snapshot_held: 1 } },
  },

  {
    name: 'a blank row for an unknown SKU counts as a row, and publishes no zero',
    events: [...opening, row('P', 4), row('N', undefined), row('N', undefined), end('s1', 2, '05:00')],
    expect: { stock: { Q: level(2, 0, 2), N: undefined } },
  },
  {
    name: 'a blank row protects a position that turns up later',
    events: [...opening, row('P', 4), row('N', undefined), end('s1', 2, '05:00'), count('N', 3, '04:00')],
    expect: { stock: { N: level(3, 0, 3) } },
  },
  {
    name: 'a position that turns up with a newer count is an opening balance',
    events: [...opening, row('P', 5), row('Q', 7), end('s1', 2, '05:00'), count('N', 3, '06:00')],
    expect: { stock: { N: level(3, 0, 3) }, alerts: { count_drift: undefined } },
  },
  {
    name: 'a late position keeps only what moved after the snapshot',
    events: [...opening, row('P', 4), end('s1', 1, '05:00'), move('e2', 'N', 1, '06:00'), move('e1', 'N', 6, '04:00')],
    expect: { stock: { N: level(1, 0, 1) } },
  },
  {
    name: 'rows of two snapshots that interleave are each counted once',
    events: [...opening, row('P', 4), count('P', 4, '06:00', { snapshotId: 's2' }), row('P', 4), end('s1', 2, '05:00')],
    expect: { stock: { Q: level(9, 0, 9) } },
  },
  {
    name: 'a row is not forgotten because an older snapshot names its position afterwards',
    events: [...opening, row('P', 4), row('Q', 6), count('Q', 7, '03:00', { snapshotId: 's0' }), end('s1', 2, '05:00')],
    expect: { stock: { Q: level(8, 0, 8) } },
  },
  {
    name: 'a snapshot whose rows come after its alert still completes',
    events: [...opening, end('s1', 1, '05:00'), now('1d 01:00'), row('P', 4)],
    expect: { stock: { Q: level(2, 0, 2) }, alerts: { snapshot_held: 1 } },
  },
  {
    name: 'a snapshot with more rows than it declares is held',
    events: [...opening, row('P', 4), row('R', 1), end('s1', 1, '05:00')],
    expect: { stock: { Q: level(9, 0, 9) }, alerts: { snapshot_held: 1 } },
  },
  {
    name: 'rows outside the scope count towards a snapshot with one end',
    events: [
      ...opening,
      end('s1', 2, '05:00'),
      row('P', 4),
      count('R', 1, '05:00', { snapshotId: 's1', warehouse: 'w2' }),
    ],
    expect: { stock: { Q: level(2, 0, 2) } },
  },
  {
    name: 'one id may serve two warehouses, and one of them may be cut short',
    events: [
      ...opening,
      end('s1', 2, '05:00'),
      end('s1', 1, '05:00', { warehouse: 'w2' }),
      row('P', 4),
      count('R', 1, '05:00', { snapshotId: 's1', warehouse: 'w2' }),
    ],
    expect: { stock: { Q: level(7, 0, 7) } },
  },
  {
    name: 'a snapshot sent twice changes nothing, and its id cannot be used for another',
    events: [
      ...opening,
      row('P', 4),
      end('s1', 1, '05:00'),
      move('e1', 'Q', 3, '06:00'),
      row('P', 4),
      end('s1', 1, '05:00'),
      end('s1', 1, '07:00'),
    ],
    expect: { stock: { P: level(4, 0, 4), Q: level(5, 0, 5) }, deadLetters: 1 },
  },
  {
    name: 'an empty snapshot is held',
    events: [...opening, end('s1', 0, '05:00')],
    expect: { stock: { P: level(5, 0, 5) }, alerts: { snapshot_held: 1 } },
  },
];
