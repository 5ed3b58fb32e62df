import { setTimeout as sleep } from 'node:timers/promises';
import { amount, median, medians, repeat } from '../harness/figures';
import { p99Ms, probe, probeFor } from '../harness/probe';
import { JOB_SERVICES, Rig, replicasOf } from '../harness/rig';
import { note, type Options, type Suite, scaled } from '../harness/suite';

const RUN_MS = 10_000;
const UNITS = 100_000;
/** The part that many kits hold, and that is the scarcest in each. */
const BOX = 0;
const BOXES = 1000;

/**
 * The kits are numbered after the stocked SKUs. The first hold the box, the next each hold one of every second spare
 * SKU, so that one run of probes times kits and plain SKUs alike, and the rest hold three SKUs that do not change.
 */
async function stockKits(options: Options) {
  const [stocked, kits, boxed] = [scaled(1_000_000, options), scaled(100_000, options, 20_000), 10_000];
  const rig = await Rig.stockline(options, { skus: stocked + kits }, replicasOf(JOB_SERVICES, options));
  const { input, spare, shelf } = rig;
  await rig.warmUp();
  await rig.time(input.counts(stocked, (sku) => (sku === BOX ? BOXES : UNITS)));
  const other = input.evenly(stocked - 1, 1);
  const probed = Math.floor(spare.count / 2);
  const load = input.kits(kits, stocked, (index) => {
    if (index < boxed) return [BOX, other()];
    return index < boxed + probed ? [spare.first + 2 * (index - boxed), other()] : [other(), other(), other()];
  });
  const kitsPerSecond = await rig.rate(load);
  const kitOf = (sku: number) =>
    (sku - spare.first) % 2 === 0 ? stocked + boxed + (sku - spare.first) / 2 : undefined;
  const addBox = () => {
    for (let kit = stocked; kit < stocked + boxed; kit++) shelf.expect(kit, 1);
    return rig.deliver(input.increments(1, () => BOX));
  };
  return { rig, kitsPerSecond, kitOf, addBox, boxed };
}

export const kits: Suite = {
  name: 'kits',
  title: '100,000 kits over a million SKUs',
  async run(options) {
    const { rig, kitsPerSecond, kitOf, addBox, boxed } = await stockKits(options);
    const runMs = scaled(RUN_MS, options, 1000);
    const orders = { kind: 'orders', kitOf } as const;
    const isKit = ({ sku }) => sku < rig.spare.first;
    const plainP99 = (samples) => p99Ms(samples.filter((sample) => !isKit(sample)));
    return rig.use(async () => {
      await probeFor(rig, runMs, orders);
      await rig.rest();
      const runs = await repeat(options.runs, async () => {
        const increments = await probeFor(rig, runMs, { kitOf });
        const order = plainP99(await probeFor(rig, runMs, orders));
        const fanOuts: number[] = [];
        const addBoxes = async () => {
          while (fanOuts.length < runMs / 1000) fanOuts.push((await Promise.all([addBox(), sleep(1000)]))[0]);
        };
        const orderBeside = plainP99(await probe(rig, addBoxes, orders));
        const run = {
          plain: plainP99(increments),
          kit: p99Ms(increments.filter(isKit)),
          order,
          orderBeside,
          fanOutMs: 1000 * median(fanOuts),
        };
        note('stockline', run);
        return run;
      });
      const { plain, kit, order, orderBeside, fanOutMs } = medians(runs);
      return [
        { label: 'Kits defined and published', value: kitsPerSecond, unit: '/s' },
        { label: 'P99 from an increment to its plain SKU', value: plain, unit: 'ms' },
        { label: "P99 from a part's increment to its kit", value: kit, unit: 'ms' },
        { label: 'Their ratio', value: kit / plain, unit: '×', atMost: 2 },
        { label: `From a part's increment to the last of its ${amount(boxed)} kits`, value: fanOutMs, unit: 'ms' },
        { label: 'Order P99', value: order, unit: 'ms' },
        { label: 'Order P99 while that part changes each second', value: orderBeside, unit: 'ms' },
        { label: 'Their ratio, with a fifth allowed for noise', value: orderBeside / order, unit: '×', atMost: 1.2 },
      ];
    });
  },
};
