import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { BIN } from '../support/deployment';
import { eventually } from '../support/eventually';
import { deleteTopics, plainKafka, SHARED_BROKER, uniquePrefix } from '../support/kafka-log';
import { Api } from './rig';

test('the demo on Kafka gives the console all four figures, and leaves no topics behind', async () => {
  const prefix = uniquePrefix();
  const env = { KAFKA_BOOTSTRAP_SERVERS: SHARED_BROKER, STOCKLINE_PREFIX: prefix };
  const demo = spawn(process.execPath, [BIN, 'demo'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(demo, 'close');
  const admin = plainKafka(SHARED_BROKER).admin();
  let output = '';
  demo.stdout.on('data', (text) => {
    output += text;
  });
  try {
    await eventually(async () => {
      const { body } = await new Api(/Console: +(\S+)/.exec(output)[1]).get('/v1/health');
      const figures = [body.conflictRate, body.syncLatencyP99Seconds, body.strandedReservations, body.driftRatio];
      expect(figures.map(({ value }) => typeof value)).toEqual(Array(4).fill('number'));
    }, 90_000);
    demo.kill('SIGINT');
    expect(await closed).toEqual([0, null]);
    await admin.connect();
    await eventually(async () =>
      expect((await admin.listTopics()).filter((name) => name.startsWith(prefix))).toEqual([]),
    );
  } finally {
    demo.kill();
    await Promise.all([closed, admin.disconnect()]);
    await deleteTopics(SHARED_BROKER, prefix);
  }
});
