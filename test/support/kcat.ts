import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { SHARED_BROKER } from './kafka-log';

/** Runs a Kafka client that shares no code with ours. */
export async function kcat(args: string[], input = '', brokers = SHARED_BROKER): Promise<string> {
  const running = promisify(execFile)('kcat', ['-b', brokers, ...args], { maxBuffer: 2 ** 29 });
  running.child.stdin.on('error', () => {}).end(input);
  return (await running).stdout;
}

/** The committed JSON values of a topic, each partition's in order. */
export async function kcatValues(topic: string, brokers = SHARED_BROKER) {
  const text = await kcat(['-C', '-e', '-q', '-t', topic, '-X', 'isolation.level=read_committed'], '', brokers);
  return text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
}
