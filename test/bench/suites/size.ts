import { existsSync } from 'node:fs';
import { amount, type Figure, repeat, sum } from '../harness/figures';
import { restart } from '../harness/restart';
import { Rig, STOCK_SERVICES } from '../harness/rig';
import { note, type Suite, scaled } from '../harness/suite';
import { diskMb, localBroker, peakMb } from '../harness/usage';

/** Enough increments that every cache and backlog is written out more than once. */
const LOADS = 3;

const apart = (services: string[]) => services.map((name) => [name]);

function memoryOfEach(rig: Rig, atMost?: number): Figure[] {
  return rig.running.map(({ args, child }) => ({
    label: `Peak memory of ${args}`,
    unit: 'MB',
    value: peakMb([child.pid]),
    atMost,
  }));
}

export const tenMillion: Suite = {
  name: 'ten-million',
  title: 'Ten times the positions, with a process for each service',
  async run(options) {
    const step = scaled(1_000_000, options);
    const rig = await Rig.stockline(options, { skus: 10 * step }, apart([...STOCK_SERVICES, 'changelog']));
    const { input } = rig;
    const microsEach = async (skus: number) => {
      await rig.rest();
      const seconds = await repeat(LOADS, () => rig.settle(input.increments(step, input.evenly(skus))));
      note(`increments among ${amount(skus)}`, { ...seconds });
      return (sum(seconds) * 1e6) / (LOADS * step);
    };
    const countStep = async (index: number) => {
      const seconds = await rig.settle(input.counts(step, () => 10, index * step));
      note(`${amount((index + 1) * step)} positions`, { seconds });
      return seconds;
    };
    await rig.warmUp();
    const first = await countStep(0);
    const small = await microsEach(step);
    const rest = await repeat(9, (index) => countStep(1 + index));
    const large = await microsEach(10 * step);
    return [
      { label: `First count of ${amount(10 * step)} positions`, unit: 's', value: first + sum(rest) },
      { label: `An increment, among ${amount(step)}`, unit: ' µs', value: small },
      { label: `An increment, among ${amount(10 * step)}`, unit: ' µs', value: large },
      { label: 'Their ratio', unit: '×', value: large / small, atMost: 1.5 },
      ...memoryOfEach(rig, 1000),
    ];
  },
};

export const day: Suite = {
  name: 'day',
  title: "A large seller's day, with a process for each service",
  async run(options) {
    const skus = scaled(1_000_000, options);
    const rig = await Rig.stockline(options, { skus }, apart([...STOCK_SERVICES, 'orders', 'changelog']));
    const { input } = rig;
    let [events, seconds] = [0, 0];
    const play = async (...loads) => {
      seconds += await rig.settle(...loads);
      events += sum(loads.map((load) => load.events));
      note('so far', { events, seconds });
    };
    const [increments, orders] = [0.6, 0.2].map((share) => Math.round(share * skus));
    await play(input.counts(skus, () => 1_000_000));
    for (let spell = 0; spell < 10; spell++) {
      await play(
        input.shipments(),
        input.increments(increments, input.evenly(skus)),
        input.orders(orders, input.skewed(skus)),
      );
    }
    await play(input.shipments());
    await play(input.nightlyCount(skus));
    const stateMb = diskMb(rig.running.flatMap(({ dataDir }) => (existsSync(dataDir) ? dataDir : [])));
    const figures = [
      { label: `${amount(events)} events`, unit: 's', value: seconds },
      { label: "The services' disks", unit: 'MB', value: stateMb },
      { label: "The broker's disk, for one copy", unit: 'MB', value: localBroker().diskMb(rig.side.prefix) },
      ...memoryOfEach(rig),
    ];
    const stateful = rig.running.filter(({ args }) => !args.includes('changelog'));
    const value = await restart(rig, stateful, 'empty');
    return [...figures, { label: 'Restoring all but the changelog onto empty disks', unit: 's', value }];
  },
};
