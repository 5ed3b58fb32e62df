import { z } from 'zod';
import { VERSION } from '../../runtime/package';
import { FILE_TYPE } from './access';
import { MAX_BATCH_EVENTS, MAX_BODY_BYTES, MAX_DEPTH } from './limits';
import { REFUSAL_CODES } from './refusal';
import { type Route, schemaOf } from './route';

const refusal = z.object({
  error: z.object({
    code: z.enum(REFUSAL_CODES),
    message: z.string(),
    faults: z.array(z.object({ index: z.int(), message: z.string() })).optional(),
  }),
});

export function openApi(routes: readonly Route[]): object {
  const bearer = (variable: string): object => ({
    type: 'http',
    scheme: 'bearer',
    description: `The value of ${variable}. A gateway on loopback that has no tokens asks for none.`,
  });
  const limits = `${MAX_BODY_BYTES} bytes, ${MAX_DEPTH} levels of nesting and ${MAX_BATCH_EVENTS} events`;
  return {
    openapi: '3.1.0',
    info: { title: 'Stockline', version: VERSION, description: `A request may have up to ${limits}.` },
    paths: Object.fromEntries(routes.map((route) => [route.path, { [route.method.toLowerCase()]: operation(route) }])),
    components: {
      securitySchemes: { read: bearer('STOCKLINE_READ_TOKEN'), write: bearer('STOCKLINE_WRITE_TOKEN') },
      responses: {
        refusal: { description: 'Why the request was refused.', content: content(schemaOf(refusal)) },
      },
    },
  };
}

function operation(route: Route): object {
  return {
    operationId: route.id,
    summary: route.summary,
    security: route.access === 'open' ? [] : [{ [route.access]: [] }],
    parameters: parameters(route),
    ...(route.body && { requestBody: { required: true, content: content(route.body) } }),
    ...(route.takesFile && { requestBody: { required: true, content: content({}, FILE_TYPE) } }),
    responses: {
      [route.status]: { description: 'Success.', content: content(schemaOf(route.answer), route.answerType) },
      default: { $ref: '#/components/responses/refusal' },
    },
  };
}

function parameters({ path, query, headers = {} }: Route): object[] {
  const text = { type: 'string' };
  const inQuery = Object.entries<z.ZodType>(query?.shape ?? {});
  return [
    ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: 'path', required: true, schema: text })),
    ...inQuery.map(([name, field]) => {
      const { description, ...schema } = schemaOf(field);
      return { name, in: 'query', description, required: !field.safeParse(undefined).success, schema };
    }),
    ...Object.entries(headers).map(([name, description]) => ({ name, in: 'header', description, schema: text })),
  ];
}

function content(schema: object, type = 'application/json'): object {
  return { [type]: { schema } };
}
