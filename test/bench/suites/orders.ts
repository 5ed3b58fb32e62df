import { partitionFor } from '../../../runtime/log/partitioner';
import { amount, median, medians, repeat } from '../harness/figures';
import { JOB_SERVICES, Rig, replicasOf } from '../harness/rig';
import { skuName } from '../harness/shelf';
import { type Options, type Suite, scaled } from '../harness/suite';

/** Rounds are noisy, so there are many. An even number lets each side go first as often. */
const ROUNDS = 40;
/** One burst of a thousand orders is over in three commits, which is too few to time. */
const BURSTS = 30;

async function setUp(options: Options): Promise<Rig> {
  const skus = scaled(200_000, options);
  const rig = await Rig.stockline(options, { skus }, replicasOf(JOB_SERVICES, options));
  await rig.warmUp();
  await rig.time(rig.input.counts(skus, () => 10_000_000));
  await rig.time(rig.input.orders(rig.spare.count, rig.input.evenly(skus)));
  return rig;
}

export const orderHistory: Suite = {
  name: 'order-history',
  title: 'A SKU with many orders',
  setUp,
  async run(options, rig) {
    const [few, many] = [1000, scaled(1_000_000, options)];
    await rig.time(rig.input.orders(many, () => 0));
    const microsEach = async (skuOf: (burst: number) => number) =>
      1e6 / (await rig.rate(rig.input.orders(BURSTS * few, (index) => skuOf(Math.floor(index / few)))));
    // The other SKUs share the busy one's partition, so that only their own histories differ.
    const home = (sku: number) => partitionFor(skuName(sku), rig.partitions);
    const others = Array.from({ length: rig.shape.skus - 1 }, (_, n) => n + 1).filter((sku) => home(sku) === home(0));
    const rounds = await repeat(ROUNDS, async (round) => {
      const other = (burst: number) => others[(round * BURSTS + burst) % others.length];
      await microsEach(other);
      if (round % 2 === 0) return { young: await microsEach(other), old: await microsEach(() => 0) };
      return { old: await microsEach(() => 0), young: await microsEach(other) };
    });
    const { young, old } = medians(rounds);
    const ratio = median(rounds.map((round) => round.old / round.young));
    return [
      { label: `An order, after ${amount(few)} of its SKU`, value: young, unit: ' µs' },
      { label: `An order, after ${amount(many)}`, value: old, unit: ' µs' },
      { label: 'Their ratio, with a tenth allowed for noise', value: ratio, unit: '×', atMost: 1.1 },
    ];
  },
};
