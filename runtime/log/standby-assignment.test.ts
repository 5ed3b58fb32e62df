import fc from 'fast-check';
import { assignTasks } from './assignment';

const member = (id, owned = [], caughtUp = [], { tasks = caughtUp, replicas = 1, preferred = [] } = {}) => ({
  id,
  owned,
  preferred,
  standby: { replicas, tasks, caughtUp },
});
const assign = (count, members) => {
  const { tasks, standbys, stable } = assignTasks(count, members);
  return { ...Object.fromEntries(members.map(({ id }) => [id, [tasks.get(id), standbys.get(id)]])), stable };
};

test('a new member warms up first for what it will own, and gets each task once it has caught up', () => {
  const owner = member('a', [0, 1, 2, 3]);
  expect(assign(4, [owner, member('b')])).toEqual({ a: [[0, 1, 2, 3], []], b: [[], [2, 3, 0, 1]], stable: true });
  expect(assign(4, [owner, member('b', [], [2], { tasks: [2, 3, 0, 1] })])).toEqual({
    a: [[0, 1, 3], [2]],
    b: [[], [2, 3, 0, 1]],
    stable: false,
  });
});

test("a lost member's tasks go to their standbys, even if that is uneven", () => {
  const { a, b } = assign(4, [member('a', [0, 1], [2, 3]), member('b')]);
  expect([a[0], b[0]]).toEqual([[0, 1, 2, 3], []]);
});

test('with no standbys asked for, a new member still warms up', () => {
  const members = [member('a', [0, 1], [], { replicas: 0 }), member('b', [], [], { replicas: 0 })];
  expect(assign(2, members)).toEqual({ a: [[0, 1], []], b: [[], [1]], stable: true });
});

test('a member of release 0.2.0 is given its share at once, and no standbys', () => {
  const old = { id: 'b', owned: [], preferred: [] };
  expect(assign(2, [member('a', [0, 1]), old])).toEqual({ a: [[0], [1]], b: [[], []], stable: false });
  expect(assign(2, [member('a', [0], [1]), old])).toEqual({ a: [[0], [1]], b: [[1], []], stable: true });
});

test('as members come and go, no task goes to a cold member or loses its standby, and the shares end up even', () => {
  const changes = fc.array(fc.option(fc.nat(), { freq: 2 }), { maxLength: 10 });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 24 }), changes, fc.infiniteStream(fc.boolean()), (count, changes, coins) => {
      const all = [...Array(count).keys()];
      let members = [member('first', all)];
      const copies = (task) => members.filter((m) => m.owned.includes(task) || m.standby.caughtUp.includes(task));
      const round = (catchesUp) => {
        const { tasks, standbys } = assignTasks(count, members);
        const before = all.map((task) => copies(task).map(({ id }) => id));
        members = members.map(({ id }) => {
          expect(tasks.get(id).filter((task) => !before[task].includes(id))).toEqual([]);
          const caughtUp = standbys.get(id).filter((task) => before[task].includes(id) || catchesUp());
          return member(id, tasks.get(id), caughtUp, { tasks: standbys.get(id) });
        });
        expect(all.filter((task) => copies(task).length < Math.min(2, before[task].length))).toEqual([]);
      };
      for (const [index, leaver] of changes.entries()) {
        if (leaver === null || members.length === 1) members.push(member(`${(index * 7) % 10}`));
        else members.splice(leaver % members.length, 1);
        for (let left = 3; left > 0; left--) round(() => coins.next().value);
        for (let left = 8; left > 0; left--) round(() => true);
        const settled = members;
        round(() => true);
        expect(members).toEqual(settled);
        const loads = members.map(({ owned }) => owned.length);
        expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1);
        expect(all.map((task) => copies(task).length)).toEqual(all.map(() => Math.min(2, members.length)));
      }
    }),
    { seed: 18, numRuns: 100 },
  );
});
