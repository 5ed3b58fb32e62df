import { amount, median, medians, repeat } from '../harness/figures';
import { Rig, replicasOf, STOCK_SERVICES } from '../harness/rig';
import { note, type Options, type Suite, scaled } from '../harness/suite';

const BURSTS = 15;

async function setUp(options: Options): Promise<Rig> {
  const skus = scaled(200_000, options);
  const rig = await Rig.stockline(options, { skus }, replicasOf([...STOCK_SERVICES, 'orders'], options));
  await rig.warmUp();
  await rig.time(rig.input.counts(skus, () => 10_000_000));
  await rig.time(rig.input.orders(rig.spare.count, rig.input.evenly(skus)));
  return rig;
}

export const orders: Suite = {
  name: 'orders',
  title: 'Order lines beside increments',
  setUp,
  async run(options, rig) {
    const { input } = rig;
    const { skus } = rig.shape;
    const runs = await repeat(options.runs, async () => {
      const increments = await rig.rate(input.increments(skus, input.evenly(skus)));
      const lines = await rig.rate(input.orders(skus, input.evenly(skus)));
      note('stockline', { increments, lines });
      return { increments, lines };
    });
    const { increments, lines } = medians(runs);
    return [
      { label: 'Increments', value: increments, unit: '/s' },
      { label: 'Orders of one line', value: lines, unit: '/s' },
      { label: "Order lines, as a share of increments' rate", value: lines / increments, unit: '×', atLeast: 1 / 3 },
    ];
  },
};

export const orderHistory: Suite = {
  name: 'order-history',
  title: 'A SKU with many orders',
  setUp,
  async run(options, rig) {
    const [few, many] = [1000, scaled(1_000_000, options)];
    const ordersOf = (sku: number, count: number) => rig.input.orders(count, () => sku);
    await rig.time(ordersOf(0, many));
    const microsEach = async (sku: number) => ((await rig.deliver(ordersOf(sku, few))) * 1e6) / few;
    const bursts = await repeat(BURSTS, async (burst) => {
      await rig.deliver(ordersOf(1 + burst, few));
      return { young: await microsEach(1 + burst), old: await microsEach(0) };
    });
    rig.shelf.check();
    const { young, old } = medians(bursts);
    const ratio = median(bursts.map((burst) => burst.old / burst.young));
    return [
      { label: `An order, after ${amount(few)} of its SKU`, value: young, unit: ' µs' },
      { label: `An order, after ${amount(many)}`, value: old, unit: ' µs' },
      { label: 'Their ratio, with a tenth allowed for noise', value: ratio, unit: '×', atMost: 1.1 },
    ];
  },
};
