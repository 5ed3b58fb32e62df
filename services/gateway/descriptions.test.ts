import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import asyncApiSchema from '@asyncapi/specs/schemas/3.0.0-without-$id.json';
import Ajv from 'ajv';
import { PACKAGE_ROOT } from '../../runtime/package';
import { INBOUND, outboundTopics } from '../../schemas/topics';
import { asyncApi } from './asyncapi';
import { openApi } from './openapi';
import { ROUTES } from './routes';

const read = (file) => readFileSync(join(PACKAGE_ROOT, file), 'utf8');

/** The validator is an ES module, which jest cannot load. */
function checkOpenApi(description) {
  const script = `import { Validator } from '@seriousme/openapi-schema-validator';
    import { json } from 'node:stream/consumers';
    console.log(JSON.stringify(await new Validator().validate(await json(process.stdin))));`;
  const options = { input: JSON.stringify(description), cwd: PACKAGE_ROOT };
  return JSON.parse(String(execFileSync(process.execPath, ['--input-type=module', '-e', script], options)));
}

test('the OpenAPI description is valid', () => {
  expect(checkOpenApi(openApi(ROUTES))).toEqual({ valid: true });
  expect(checkOpenApi(openApi([{ ...ROUTES[0], path: 'no-slash' }])).valid).toBe(false);
  expect(new Set(ROUTES.map(({ id }) => id)).size).toBe(ROUTES.length);
});

test('docs/http-api.md names every operation', () => {
  const paths = ROUTES.map(({ method, path }) => `${method} ${path.replace(/events\/.+/, 'events/{topic}')}`);
  expect(paths.filter((path) => !read('docs/http-api.md').includes(`\`${path}\``))).toEqual([]);
});

test('the AsyncAPI description is valid, and has every public topic', () => {
  const description = JSON.parse(JSON.stringify(asyncApi()));
  const validate = new Ajv({ strict: false, validateFormats: false }).compile(asyncApiSchema);
  validate(description);
  expect(validate.errors).toBeNull();
  expect(validate({ ...description, operations: { send: { action: 'shout' } } })).toBe(false);
  const addresses = Object.values(description.operations).map(
    ({ channel }) => description.channels[channel.$ref.replace('#/channels/', '')].address,
  );
  const topics = [...INBOUND, ...outboundTopics(['{channel}'])].map(({ name }) => name);
  expect(addresses).toEqual([...topics, 'dead-letters']);
});

test('docs/asyncapi.json is current; if not, run "npm run schemas"', () => {
  expect(JSON.parse(read('docs/asyncapi.json'))).toEqual(asyncApi());
});
