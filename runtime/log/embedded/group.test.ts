import fc from 'fast-check';
import { sleep } from '../../time/clock';
import { VirtualClock } from '../../time/virtual-clock';
import { openEmbeddedLog } from '.';

const TASKS = 7;

/** Members join and leave while slow hand-overs are still under way. Returns every call that they got. */
async function churn(steps) {
  const clock = new VirtualClock(0);
  const log = openEmbeddedLog({ file: null, prefix: '', clock });
  const holders = new Map();
  const calls = [];
  const members = [];
  for (const [address, { leaves, callMs, pauseMs }] of steps.entries()) {
    const onTasks = async (tasks) => {
      calls.push({ address, tasks, stolen: tasks.filter((task) => (holders.get(task) ?? address) !== address) });
      for (const task of tasks) holders.set(task, address);
      await sleep(clock, callMs);
      for (const [task, holder] of holders) if (holder === address && !tasks.includes(task)) holders.delete(task);
    };
    if (leaves !== null && members.length > 1) void members.splice(leaves % members.length, 1)[0].leave();
    else
      members.push(
        log.join({ group: 'g', topics: [], tasks: TASKS, address: String(address), preferred: [], onTasks }),
      );
    await clock.advance(pauseMs);
  }
  await clock.drain();
  const roster = await log.members('g');
  await clock.run(log.close());
  return { calls, roster, staying: members.length };
}

test('however members come and go, no task has two owners, the group evens out, and a run repeats exactly', async () => {
  const step = fc.record({ leaves: fc.option(fc.nat(), { freq: 2 }), callMs: fc.nat(20), pauseMs: fc.nat(10) });
  const check = async (steps) => {
    const run = await churn(steps);
    expect(run.calls.flatMap(({ stolen }) => stolen)).toEqual([]);
    expect(run.roster.flatMap(({ tasks }) => tasks).sort()).toEqual([...Array(TASKS).keys()]);
    const loads = run.roster.map(({ tasks }) => tasks.length);
    expect(loads).toHaveLength(run.staying);
    expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1);
    expect(await churn(steps)).toEqual(run);
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 12 }), check), { seed: 4 });
});
