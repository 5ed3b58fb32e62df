import fc from 'fast-check';
import { sleep } from '../../time/clock';
import { VirtualClock } from '../../time/virtual-clock';
import { openEmbeddedLog } from '.';

const SLOTS = 7;

/** Members join and leave while slow hand-overs are still under way. Returns every call that they got. */
async function churn(steps) {
  const clock = new VirtualClock(0);
  const log = openEmbeddedLog({ file: null, prefix: '', clock });
  const holders = new Map();
  const calls = [];
  const members = [];
  for (const [address, { leaves, callMs, pauseMs }] of steps.entries()) {
    const onSlots = async (slots) => {
      calls.push({ address, slots, stolen: slots.filter((slot) => (holders.get(slot) ?? address) !== address) });
      for (const slot of slots) holders.set(slot, address);
      await sleep(clock, callMs);
      for (const [slot, holder] of holders) if (holder === address && !slots.includes(slot)) holders.delete(slot);
    };
    if (leaves !== null && members.length > 1) void members.splice(leaves % members.length, 1)[0].leave();
    else
      members.push(
        log.join({ group: 'g', topics: [], slots: SLOTS, address: String(address), preferred: [], onSlots }),
      );
    await clock.advance(pauseMs);
  }
  await clock.drain();
  const roster = await log.members('g');
  await clock.run(log.close());
  return { calls, roster, staying: members.length };
}

test('however members come and go, no slot has two owners, the group evens out, and a run repeats exactly', async () => {
  const step = fc.record({ leaves: fc.option(fc.nat(), { freq: 2 }), callMs: fc.nat(20), pauseMs: fc.nat(10) });
  const check = async (steps) => {
    const run = await churn(steps);
    expect(run.calls.flatMap(({ stolen }) => stolen)).toEqual([]);
    expect(run.roster.flatMap(({ slots }) => slots).sort()).toEqual([...Array(SLOTS).keys()]);
    const loads = run.roster.map(({ slots }) => slots.length);
    expect(loads).toHaveLength(run.staying);
    expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1);
    expect(await churn(steps)).toEqual(run);
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 12 }), check), { seed: 4 });
});
