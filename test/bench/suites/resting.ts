import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICE_NAMES } from '../../../services/hosting';
import { median, repeat, secondsOf } from '../harness/figures';
import { Rig } from '../harness/rig';
import { type Options, type Suite, scaled } from '../harness/suite';
import { cpuSeconds } from '../harness/usage';

/** V8 compacts its heap some seconds after a process falls quiet, which is part of starting and not of idling. */
const WARM_UP_MS = 15_000;
const IDLE_MS = 15_000;

async function secondsToReady(rig: Rig, { runs }: Options): Promise<number> {
  const seconds = await repeat(runs, async () => {
    await Promise.all(rig.running.map((running) => running.stop()));
    return secondsOf(() => rig.start([[]]));
  });
  return median(seconds);
}

export const startUp: Suite = {
  name: 'start-up',
  title: 'Starting with no stock',
  async run(options) {
    const embedded = await Rig.stockline(options, { skus: 0 }, [], { log: 'embedded' });
    const help = await repeat(options.runs, () => secondsOf(() => embedded.side.cli(['--help'])));
    const onEmbedded = await embedded.use((rig) => secondsToReady(rig, options));
    const onKafka = await secondsToReady(await Rig.stockline(options, { skus: 0 }, []), options);
    return [
      { label: '`stockline --help`', unit: 'ms', value: 1000 * median(help) },
      { label: '`stockline run` until ready, on the embedded log', unit: 's', value: onEmbedded },
      { label: '`stockline run` until ready, on Kafka', unit: 's', value: onKafka },
    ];
  },
};

export const idle: Suite = {
  name: 'idle',
  title: 'The share of a core that an idle service uses',
  async run(options) {
    const layout = SERVICE_NAMES.map((name) => [name]);
    const rig = await Rig.stockline(options, { skus: 0 }, layout);
    const idleMs = scaled(IDLE_MS, options, 2000);
    await sleep(scaled(WARM_UP_MS, options, 2000));
    const before = rig.pids.map((pid) => cpuSeconds([pid]));
    await sleep(idleMs);
    return rig.pids.map((pid, index) => {
      const value = (100 * (cpuSeconds([pid]) - before[index])) / (idleMs / 1000);
      return { label: SERVICE_NAMES[index], unit: '%', value, atMost: 2 };
    });
  },
};
