import { readFileSync, rmSync } from 'node:fs';
import { eventually } from '../../support/eventually';
import type { Rig } from './rig';

/** Loaded into each process. One signal starts V8's sampling profiler, and the next writes its result to a file. */
const HOOK = `
  const { renameSync, writeFileSync } = require('node:fs');
  const session = new (require('node:inspector').Session)();
  const file = __filename + '.' + process.pid;
  const reply = (value) => (writeFileSync(file + '.new', JSON.stringify(value)), renameSync(file + '.new', file));
  let running = false;
  session.connect();
  session.post('Profiler.enable');
  process.on('SIGUSR2', () => {
    running = !running;
    session.post(running ? 'Profiler.start' : 'Profiler.stop', (_, result) => reply(result));
  });`;

/** The first pattern that matches a frame's `name file` names its part. A frame with no match belongs to its caller's. */
const PARTS: [string, RegExp][] = [
  ['Garbage collection', /^\(garbage collector\)/],
  ['SQLite and compaction', /store\/(sqlite-table|compaction|store|cache-file)\.js|^save .*stored-table/],
  ['Rows: cache and packing', /runtime\/(store\/|processor\/(batch-rows|journal))/],
  ['Messages between services', /runtime\/(codec\/pack|stages\/message-sender|processor\/outbox)\.js/],
  ['Avro and record batches', /runtime\/(wire\/|log\/(batch|record|log-record))/],
  ['Compression', /compression\.js/],
  ['Sockets and Kafka requests', /runtime\/log\/kafka|kafkajs|node:net|stream_base|^\(program\)/],
  ["The services' rules", /dist\/services\//],
];
const REST = 'The rest of the runtime';
export const PART_NAMES = [...PARTS.map(([name]) => name), REST];

export class Profiler {
  private readonly hook: string;

  /** Make it before the rig starts its processes. */
  constructor(private readonly rig: Rig) {
    this.hook = rig.side.file('profiler.cjs', HOOK);
    rig.side.variables.NODE_OPTIONS = `--require ${this.hook}`;
  }

  /** Each part's share of the time in which the processes were busy with the work. */
  async shares(work: () => Promise<unknown>): Promise<Record<string, number>> {
    await this.signal();
    await work();
    const parts = (await this.signal()).flatMap(({ profile }) => partsOf(profile));
    const shareOf = (name: string) => parts.filter((part) => part === name).length / parts.length;
    return Object.fromEntries(PART_NAMES.map((name) => [name, shareOf(name)]));
  }

  private signal() {
    return Promise.all(
      this.rig.running.map(async ({ child }) => {
        const file = `${this.hook}.${child.pid}`;
        rmSync(file, { force: true });
        process.kill(child.pid, 'SIGUSR2');
        return JSON.parse(await eventually(() => readFileSync(file, 'utf8')));
      }),
    );
  }
}

/** The part of each sample that was not idle. */
function partsOf({ nodes, samples }): string[] {
  const parts = new Map<number, string | null>();
  // A node comes before its children.
  for (const { id, callFrame, children = [] } of nodes) {
    const frame = `${callFrame.functionName} ${callFrame.url}`;
    const part = PARTS.find(([, pattern]) => pattern.test(frame))?.[0] ?? parts.get(id) ?? REST;
    parts.set(id, callFrame.functionName === '(idle)' ? null : part);
    for (const child of children) parts.set(child, part);
  }
  return samples.flatMap((id) => parts.get(id) ?? []);
}
