import { rmSync } from 'node:fs';
import { secondsOf } from './figures';
import type { Rig } from './rig';

/** Enough increments to reach every partition. */
const PROOFS = 200;

/** Stops the processes, and starts them again. Returns the seconds from the start until every partition has answered. */
export async function restart(rig: Rig, stopping: Rig['running'], disk: 'kept' | 'empty'): Promise<number> {
  await Promise.all(stopping.map((running) => running.stop()));
  if (disk === 'empty') for (const { dataDir } of stopping) rmSync(dataDir, { recursive: true, force: true });
  const layout = stopping.map(({ args }) => args);
  const seconds = await secondsOf(async () => {
    await rig.start(layout, (index) => ({ STOCKLINE_DATA_DIR: stopping[index].dataDir }));
    await rig.deliver(rig.input.increments(PROOFS, rig.input.evenly(rig.shape.skus)));
  });
  rig.shelf.check();
  return seconds;
}
