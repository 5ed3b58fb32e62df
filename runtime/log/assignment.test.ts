import fc from 'fast-check';
import { assignTasks } from './assignment';

const member = (id, owned = [], preferred = []) => ({ id, owned, preferred });
const again = (count, members, { tasks }) =>
  assignTasks(
    count,
    members.map((each) => ({ ...each, owned: tasks.get(each.id) })),
  );

test('a new member gets its tasks only after the old owner has let them go', () => {
  const members = [member('a', [0, 1, 2, 3]), member('b', [], [0])];
  const first = assignTasks(4, members);
  expect([Object.fromEntries(first.tasks), first.stable]).toEqual([{ a: [1, 2], b: [] }, false]);
  const second = again(4, members, first);
  expect([Object.fromEntries(second.tasks), second.stable]).toEqual([{ a: [1, 2], b: [0, 3] }, true]);
});

test('restarted members get back the tasks on their disks', () => {
  const { tasks } = assignTasks(4, [member('a', [], [1, 3]), member('b', [], [0, 2, 9])]);
  expect(Object.fromEntries(tasks)).toEqual({ a: [1, 3], b: [0, 2] });
});

test('two rounds give every task one owner, evenly, with the fewest moves', () => {
  const owners = fc.array(fc.nat(7), { minLength: 1, maxLength: 24 });
  const disks = fc.array(fc.uniqueArray(fc.nat(30)), { minLength: 1, maxLength: 7 });
  fc.assert(
    fc.property(owners, disks, (owners, disks) => {
      const all = [...owners.keys()];
      const ownedBy = (index) => all.filter((task) => owners[task] === index);
      const members = disks.map((disk, index) => member(`m${index}`, ownedBy(index), disk));
      const first = assignTasks(all.length, members);
      const second = again(all.length, members, first);
      const loads = [...second.tasks.values()].map((tasks) => tasks.length);

      expect(second.stable).toBe(true);
      expect([...second.tasks.values()].flat().sort((a, b) => a - b)).toEqual(all);
      expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1);
      for (const [index, { id, owned }] of members.entries()) {
        const given = first.tasks.get(id);
        expect(given.filter((task) => owners[task] !== index && owners[task] < members.length)).toEqual([]);
        expect(second.tasks.get(id)).toEqual(expect.arrayContaining(given));
        const kept = owned.filter((task) => given.includes(task));
        expect(kept).toHaveLength(Math.min(owned.length, loads[index]));
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
