import { writeFileSync } from 'node:fs';
import { VERSION } from '../../runtime/package';
import { DEAD_LETTER_HEADERS } from '../../runtime/stages/dead-letter';
import { deadLettersTopic, groupOf, type Topic, type TopicBase } from '../../runtime/topic';
import { jsonSchema } from '../../runtime/wire';
import { INBOUND, outboundTopics } from '../../schemas/topics';

const KAFKA = { bindingVersion: '0.5.0' };
const DESCRIPTION = `The topics that other systems write and read. Each payload is shown in its JSON form; its Avro \
schema is in schemas/<topic>.avsc. STOCKLINE_PREFIX goes before every address and group. Read with \
isolation.level=read_committed.`;

/** Operations are from Stockline's side, so it receives what a warehouse sends. */
export function asyncApi(): object {
  const topics = [...INBOUND, ...outboundTopics(['{channel}'])];
  const channels = [
    ...topics.map((topic) => channel(topic, valueMessage(topic))),
    channel(deadLettersTopic, letterMessage()),
  ];
  return {
    asyncapi: '3.0.0',
    info: { title: 'Stockline', version: VERSION, description: DESCRIPTION },
    defaultContentType: 'application/json',
    servers: { local: { host: '127.0.0.1:9092', protocol: 'kafka', description: 'The broker of `make up`.' } },
    channels: Object.fromEntries(channels),
    operations: Object.fromEntries([...topics, deadLettersTopic].map(operation)),
  };
}

function idOf({ name }: TopicBase): string {
  return name.replace('.{channel}', '');
}

function channel(topic: TopicBase, message: object): [string, object] {
  const { name, doc, partitions, config } = topic;
  const { 'cleanup.policy': policy = 'delete', 'retention.ms': retention } = config;
  const topicConfiguration = { 'cleanup.policy': [policy], ...(retention && { 'retention.ms': Number(retention) }) };
  return [
    idOf(topic),
    {
      address: name,
      description: doc,
      ...(name.includes('{') && { parameters: { channel: { description: 'A channel in the settings.' } } }),
      messages: { value: message },
      bindings: { kafka: { ...KAFKA, ...(partitions === 'one' && { partitions: 1 }), topicConfiguration } },
    },
  ];
}

function valueMessage({ shape }: Topic<unknown>): object {
  return { payload: jsonSchema(shape), bindings: { kafka: { ...KAFKA, key: { type: 'string' } } } };
}

function letterMessage(): object {
  const properties = Object.fromEntries(Object.values(DEAD_LETTER_HEADERS).map((name) => [name, { type: 'string' }]));
  return { contentType: 'application/octet-stream', headers: { type: 'object', properties } };
}

function operation(topic: TopicBase): [string, object] {
  const { reader } = topic;
  const action = reader === null ? 'send' : 'receive';
  const group = reader && { bindings: { kafka: { ...KAFKA, groupId: { type: 'string', enum: [groupOf(reader)] } } } };
  return [`${action}.${idOf(topic)}`, { action, channel: { $ref: `#/channels/${idOf(topic)}` }, ...group }];
}

if (require.main === module) writeFileSync('docs/asyncapi.json', `${JSON.stringify(asyncApi(), null, 2)}\n`);
