import { ConfigResourceTypes } from 'kafkajs';
import { eventually } from '../../../test/support/eventually';
import { deleteTopics, kafkaLog, plainKafka, SHARED_BROKER, uniquePrefix } from '../../../test/support/kafka-log';

const UNCLEAN = 'unclean.leader.election.enable';
const prefix = uniquePrefix();
const log = kafkaLog(SHARED_BROKER, prefix);
const admin = plainKafka(SHARED_BROKER).admin();

afterAll(async () => {
  await Promise.all([log.close(), admin.disconnect()]);
  await deleteTopics(SHARED_BROKER, prefix);
});

const ensure = (config, ...names) =>
  log.ensureTopics(
    names.map((name) => ({ name, partitions: 1, config })),
    { dryRun: false },
  );

/** The settings that the topic has of its own. */
async function settingsOf(name) {
  const { resources } = await admin.describeConfigs({
    resources: [{ type: ConfigResourceTypes.TOPIC, name: prefix + name }],
  });
  const own = resources[0].configEntries.filter(({ configSource }) => configSource === 1);
  return Object.fromEntries(own.map(({ configName, configValue }) => [configName, configValue]));
}

test('unclean elections are turned off on a new topic, and on one that has them', async () => {
  await admin.createTopics({ topics: [{ topic: `${prefix}old`, configEntries: [{ name: UNCLEAN, value: 'true' }] }] });
  expect(await ensure({}, 'old', 'new')).toEqual([
    `Set ${UNCLEAN} of the topic ${prefix}old to false.`,
    `Create the topic ${prefix}new with 1 partition.`,
  ]);
  await eventually(async () => expect(await settingsOf('old')).toEqual({ [UNCLEAN]: 'false' }));
  expect(await settingsOf('new')).toEqual({ [UNCLEAN]: 'false', 'min.insync.replicas': '1' });
});

// Kafka refuses these values as a rented service refuses good ones.
test('a refused setting that only tunes a topic gives one warning, and the other settings are made', async () => {
  const config = { 'retention.ms': '-1', 'segment.bytes': '1', 'segment.ms': '3600000' };
  const warning = `Warning, for ${prefix}a, ${prefix}b: the cluster refuses segment.bytes=1, so disk space is freed later.`;
  expect((await ensure(config, 'a', 'b')).slice(2)).toEqual([warning]);
  await eventually(async () => expect(await ensure(config, 'a', 'b')).toEqual([warning]));
  expect(await settingsOf('a')).toEqual({ 'retention.ms': '-1', 'segment.ms': '3600000' });
});

test("a refused setting that is needed stops everything, with the broker's reason and what to do", async () => {
  await ensure({}, 'there');
  for (const name of ['there', 'absent']) {
    await expect(ensure({ 'retention.ms': '-5' }, name)).rejects.toMatchObject({
      code: 'misconfigured',
      message: expect.stringMatching(/retention.ms: Value must be at least -1.*own tools/),
    });
  }
  expect([...(await log.describe(['absent']))]).toEqual([]);
});
