import { SERVICE_NAMES } from '../../../services/hosting';
import { Rig } from '../harness/rig';
import { type Options, scaled } from '../harness/suite';

export const BESIDE_LEDGER = SERVICE_NAMES.filter((name) => name !== 'ledger');

/** A million counted positions, with the ledger in one process and every other service in a second. */
export async function millionPositions(options: Options): Promise<Rig> {
  const skus = scaled(1_000_000, options);
  const rig = await Rig.stockline(options, { skus }, [['ledger'], BESIDE_LEDGER]);
  await rig.warmUp();
  await rig.settle(rig.input.counts(skus, () => 10));
  return rig;
}

export function processOf(rig: Rig, service: string) {
  return rig.running.find(({ args }) => args.includes(service));
}
