import { amount, type Figure, median, repeat } from '../harness/figures';
import type { Pick } from '../harness/input';
import { Rig, replicasOf, STOCK_SERVICES } from '../harness/rig';
import { type Options, type Suite, scaled } from '../harness/suite';

const SKUS = 200_000;
/** With no names, `stockline run` runs every service. */
const PLAIN_RUN = [[]];

async function stock(rig: Rig): Promise<Figure> {
  await rig.warmUp();
  const { skus } = rig.shape;
  return {
    label: `First count of ${amount(skus)}`,
    unit: '/s',
    value: await rig.rate(rig.input.counts(skus, () => 10)),
  };
}

async function incrementRate(rig: Rig, options: Options, events: number, pick?: Pick): Promise<number> {
  const load = () => rig.input.increments(events, pick ?? rig.input.evenly(rig.shape.skus));
  return median(await repeat(options.runs, () => rig.rate(load())));
}

async function smallAndLarge(rig: Rig, options: Options, large: number, pick?: Pick): Promise<Figure[]> {
  const figures = [];
  for (const events of [Math.ceil(large / 100), large]) {
    const value = await incrementRate(rig, options, events, pick);
    figures.push({ label: `${amount(events)} increments`, unit: '/s', value });
  }
  return figures;
}

/** The throughput suite's job with one thing changed. */
function variant(
  name: string,
  title: string,
  skus: number,
  open: (options: Options, skus: number) => Promise<Rig>,
): Suite {
  return {
    name,
    title,
    setUp: (options) => open(options, scaled(skus, options)),
    run: async (options, rig) => [await stock(rig), ...(await smallAndLarge(rig, options, rig.shape.skus))],
  };
}

const embedded = variant('embedded', 'A plain run of every service on the embedded log', SKUS, (options, skus) =>
  Rig.stockline(options, { skus }, PLAIN_RUN, { log: 'embedded' }),
);

const channels = variant('channels', '50 channels on 48 partitions', SKUS / 2, (options, skus) =>
  Rig.stockline(options, { skus, channels: 50, partitions: 48 }, replicasOf(STOCK_SERVICES, options)),
);

async function stocked(options: Options): Promise<Rig> {
  const rig = await Rig.stockline(options, { skus: scaled(SKUS, options) }, replicasOf(STOCK_SERVICES, options));
  await stock(rig);
  return rig;
}

const hotSku: Suite = {
  name: 'hot-sku',
  title: 'Every increment to one SKU',
  setUp: stocked,
  run: (options, rig) => smallAndLarge(rig, options, rig.shape.skus, () => 0),
};

export const variants = [hotSku, embedded, channels];
