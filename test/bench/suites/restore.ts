import { join } from 'node:path';
import { DAY_MS } from '../../../schemas/values';
import { amount, median, repeat } from '../harness/figures';
import type { Load } from '../harness/input';
import { restart } from '../harness/restart';
import { Rig, STOCK_SERVICES } from '../harness/rig';
import { note, type Suite, scaled } from '../harness/suite';
import { millionPositions, processOf } from './million';

/** Longer than an event's id or a closed order is remembered. */
const WINDOW_MS = 230 * DAY_MS;
const WINDOWS = 10;

export const restore: Suite = {
  name: 'restore',
  title: 'Restarting the only replica of the ledger',
  setUp: millionPositions,
  async run({ runs }, rig) {
    const timed = async (disk) => median(await repeat(runs, () => restart(rig, [processOf(rig, 'ledger')], disk)));
    const positions = `${amount(rig.shape.skus)} positions`;
    return [
      { label: `${positions}, with its disk`, unit: 's', value: await timed('kept') },
      { label: `${positions}, onto an empty disk`, unit: 's', value: await timed('empty'), atMost: 15 },
    ];
  },
};

const CHECKED_CLOCK = join(__dirname, '../../../dist/runtime/time/checked-clock.js');

/** Sets back the clock of the input, and of processes yet to start. A broker refuses records from the future. */
function setClock(rig: Rig, windowsAgo: number): void {
  rig.input.clockShiftMs = -windowsAgo * WINDOW_MS;
  // A service would refuse a clock that is so far from the brokers', so its check is taken out.
  const script = `const now = Date.now; Date.now = () => now() + ${rig.input.clockShiftMs};
    require(${JSON.stringify(CHECKED_CLOCK)}).CheckedClock.prototype.start = async () => {};`;
  rig.side.variables.NODE_OPTIONS = `--require ${rig.side.file('clock.cjs', script)}`;
}

async function playWindow(rig: Rig, count: Load): Promise<void> {
  const { input } = rig;
  const { skus } = rig.shape;
  await rig.time(count);
  // A skewed load overflows the SKUs' own rows, and so leaves ids that only expiry can remove.
  const increments = input.increments(Math.round(0.8 * skus), input.skewed(skus));
  await rig.settle(increments, input.orders(Math.round(0.05 * skus), input.evenly(skus)));
  await rig.settle(input.shipments());
}

export const ageing: Suite = {
  name: 'ageing',
  title: 'Restoring the stock and order services onto an empty disk, as history expires',
  async run(options) {
    const skus = scaled(1_000_000, options);
    const rig = await Rig.stockline(options, { skus }, []);
    const timed = async () => {
      await rig.rest();
      return median(await repeat(options.runs, () => restart(rig, rig.running, 'empty')));
    };
    setClock(rig, WINDOWS);
    await rig.start([['ledger'], [...STOCK_SERVICES.filter((name) => name !== 'ledger'), 'orders']]);
    await playWindow(
      rig,
      rig.input.counts(skus, () => 100),
    );
    const young = await timed();
    for (let ago = WINDOWS - 1; ago >= 0; ago--) {
      setClock(rig, ago);
      note('the next window', { restartSeconds: await restart(rig, rig.running, 'kept') });
      await playWindow(rig, rig.input.nightlyCount(skus));
    }
    const old = await timed();
    return [
      {
        label: `${amount(skus)} positions, and one window of ${amount(1.9 * skus)} events`,
        unit: 's',
        value: young,
        atMost: 15,
      },
      { label: `The same after ${WINDOWS} such windows have expired`, unit: 's', value: old, atMost: 15 },
      { label: 'Their ratio, with a tenth allowed for noise', unit: '×', value: old / young, atMost: 1.1 },
    ];
  },
};
