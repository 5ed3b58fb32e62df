import { allTopics } from '../../schemas/topics';
import { wrongSettings } from './topic-changes';

test('no topic asks for larger records than Confluent Cloud and MSK Serverless allow', () => {
  const limits = allTopics(['web']).flatMap(({ config }) => config['max.message.bytes'] ?? []);
  expect(new Set(limits)).toEqual(new Set(['8388608']));
});

test('the size limit of an existing topic is raised, but never lowered', () => {
  const spec = { name: 'journal', partitions: 1, config: { 'max.message.bytes': '8388608' } };
  const found = ['1048588', '8388608', '16777216'].map((limit) => wrongSettings(spec, { 'max.message.bytes': limit }));
  expect(found).toEqual([[['max.message.bytes', '8388608']], [], []]);
});
