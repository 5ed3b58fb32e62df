import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';

/** Throws unless every replica of every partition is in sync. */
export async function checkInSync(brokers: string): Promise<void> {
  const { stdout } = await promisify(execFile)('kcat', ['-L', '-J', '-b', brokers]);
  for (const { topic, partitions } of JSON.parse(stdout).topics) {
    if (partitions.some(({ replicas, isrs }) => isrs.length < replicas.length)) throw new Error(`${topic} is behind`);
  }
}

/** Reads every committed value of a topic through librdkafka, which shares no code with our Kafka client. */
export async function readWithKcat(brokers: string, topic: string, onValue: (value: Buffer) => void): Promise<void> {
  const settings = ['isolation.level=read_committed', 'check.crcs=true'].flatMap((setting) => ['-X', setting]);
  // Values may be binary, so each comes after its length and a colon.
  const args = ['-C', '-b', brokers, '-t', topic, '-o', 'beginning', '-e', '-q', '-f', '%S:%s', ...settings];
  const kcat = spawn('kcat', args, { stdio: ['ignore', 'pipe', 'inherit'], timeout: 180_000 });
  const closed = once(kcat, 'close');
  let pending = Buffer.alloc(0);
  for await (const chunk of kcat.stdout) {
    pending = Buffer.concat([pending, chunk]);
    for (let colon = pending.indexOf(':'); colon >= 0; colon = pending.indexOf(':')) {
      const end = colon + 1 + Number(pending.toString('ascii', 0, colon));
      if (end > pending.length) break;
      onValue(pending.subarray(colon + 1, end));
      pending = pending.subarray(end);
    }
  }
  const [code] = await closed;
  if (code !== 0 || kcat.killed || pending.length > 0) throw new Error(`kcat did not read all of ${topic}`);
}
