import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import type { HttpRequest } from '../../connectors/marketplace/transport';

/** A folder of Amazon's own models, which docs/marketplaces/amazon.md lists. Without it, nothing here checks anything. */
const folder = process.env.AMAZON_API_MODELS;
const load = (name: string) => JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8'));
const models = folder ? ['listings-items-2021-08-01', 'orders-2026-01-01', 'feeds-2021-06-30'].map(load) : [];
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });

function checker(schema: object, definitions = {}) {
  let validate;
  return (value: unknown) => {
    validate ??= ajv.compile({ ...schema, definitions });
    if (!validate(value)) throw new Error(`against Amazon's model, ${ajv.errorsText(validate.errors)}`);
  };
}

const operations = models.flatMap(({ paths, definitions }) =>
  Object.keys(paths).flatMap((path) =>
    Object.keys(paths[path]).map((method) => {
      const { parameters = [], responses = {} } = paths[path][method];
      const query = parameters.filter((each) => each.in === 'query');
      const properties = Object.fromEntries(query.map(({ name, required: _, ...schema }) => [name, schema]));
      const required = query.flatMap((each) => (each.required ? [each.name] : []));
      return {
        route: new RegExp(`^${method.toUpperCase()} ${path.replace(/\{\w+\}/g, '[^/]+')}$`),
        properties,
        checkQuery: checker({ properties, required, additionalProperties: false }),
        checkBody: checker(parameters.find((each) => each.in === 'body')?.schema ?? {}, definitions),
        checkAnswer: checker((responses[200] ?? responses[201] ?? responses[202])?.schema ?? {}, definitions),
      };
    }),
  ),
);

/** Throws unless a request, and the stand-in's successful answer to it, are as Amazon's models say. */
export function checkExchange({ method, url, body }: HttpRequest, answer: unknown): void {
  if (!folder) return;
  const operation = operations.find(({ route }) => route.test(`${method} ${url.pathname}`));
  const typed = [...url.searchParams].map(([name, text]) => {
    const type = operation.properties[name]?.type;
    return [name, type === 'array' ? text.split(',') : type === 'integer' ? Number(text) : text];
  });
  operation.checkQuery(Object.fromEntries(typed));
  operation.checkBody(JSON.parse(body));
  operation.checkAnswer(answer);
}

export const checkFeed = checker(folder ? load('listings-feed-schema-v2') : {});
