import { type JsonSchema, jsonSchema } from '../../../runtime/wire';
import { INBOUND } from '../../../schemas/topics';
import { accepted } from '../answers';
import { checkEvents } from '../intake';
import { readJson } from '../json-body';
import { MAX_BATCH_EVENTS, MAX_BODY_BYTES } from '../limits';
import type { Route } from '../route';

function sending(path: string, id: string, summary: string, item: JsonSchema, wrap: (item: unknown) => unknown): Route {
  return {
    method: 'POST',
    path,
    id,
    summary,
    access: 'write',
    body: { oneOf: [item, { type: 'array', items: item, maxItems: MAX_BATCH_EVENTS }] },
    maxBodyBytes: MAX_BODY_BYTES,
    status: 202,
    answer: accepted,
    async handle({ gateway, body }): Promise<unknown> {
      const json = readJson(body);
      const events = checkEvents((Array.isArray(json) ? json : [json]).map(wrap));
      await gateway.intake.send(events, body.length, 'api');
      return { accepted: events.length };
    },
  };
}

const anyEvent: JsonSchema = {
  oneOf: INBOUND.map(({ name, shape }) => ({
    type: 'object',
    properties: { topic: { const: name }, value: jsonSchema(shape) },
    required: ['topic', 'value'],
  })),
};

export const eventRoutes: readonly Route[] = [
  sending('/v1/events', 'sendEvents', 'Send events of any inbound topics.', anyEvent, (event) => event),
  ...INBOUND.map(({ name, doc, shape }) => {
    const id = `send.${name}`.replace(/[.-](\w)/g, (_, letter: string) => letter.toUpperCase());
    return sending(`/v1/events/${name}`, id, doc, jsonSchema(shape), (value) => ({ topic: name, value }));
  }),
];
