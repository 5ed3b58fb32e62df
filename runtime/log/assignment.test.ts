import fc from 'fast-check';
import { assignSlots } from './assignment';

const member = (id, owned = [], preferred = []) => ({ id, owned, preferred });
const again = (count, members, { slots }) =>
  assignSlots(
    count,
    members.map((each) => ({ ...each, owned: slots.get(each.id) })),
  );

test('a new member gets its slots only after the old owner has let them go', () => {
  const members = [member('a', [0, 1, 2, 3]), member('b', [], [0])];
  const first = assignSlots(4, members);
  expect([Object.fromEntries(first.slots), first.settled]).toEqual([{ a: [1, 2], b: [] }, false]);
  const second = again(4, members, first);
  expect([Object.fromEntries(second.slots), second.settled]).toEqual([{ a: [1, 2], b: [0, 3] }, true]);
});

test('restarted members get back the slots on their disks', () => {
  const { slots } = assignSlots(4, [member('a', [], [1, 3]), member('b', [], [0, 2, 9])]);
  expect(Object.fromEntries(slots)).toEqual({ a: [1, 3], b: [0, 2] });
});

test('two rounds give every slot one owner, evenly, with the fewest moves', () => {
  const owners = fc.array(fc.nat(7), { minLength: 1, maxLength: 24 });
  const disks = fc.array(fc.uniqueArray(fc.nat(30)), { minLength: 1, maxLength: 7 });
  fc.assert(
    fc.property(owners, disks, (owners, disks) => {
      const all = [...owners.keys()];
      const ownedBy = (index) => all.filter((slot) => owners[slot] === index);
      const members = disks.map((disk, index) => member(`m${index}`, ownedBy(index), disk));
      const first = assignSlots(all.length, members);
      const second = again(all.length, members, first);
      const loads = [...second.slots.values()].map((slots) => slots.length);

      expect(second.settled).toBe(true);
      expect([...second.slots.values()].flat().sort((a, b) => a - b)).toEqual(all);
      expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1);
      for (const [index, { id, owned }] of members.entries()) {
        const given = first.slots.get(id);
        expect(given.filter((slot) => owners[slot] !== index && owners[slot] < members.length)).toEqual([]);
        expect(second.slots.get(id)).toEqual(expect.arrayContaining(given));
        const kept = owned.filter((slot) => given.includes(slot));
        expect(kept).toHaveLength(Math.min(owned.length, loads[index]));
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
