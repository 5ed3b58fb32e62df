import { userInfo } from 'node:os';
import { Command } from 'commander';
import { signed } from './options';

afterEach(() => jest.restoreAllMocks());

test.each([
  { env: { USER: 'ann' }, flags: ['--by', 'bob'], by: 'bob' },
  { env: { USER: 'ann' }, flags: [], by: 'ann' },
  { env: {}, flags: [], by: userInfo().username },
])('with the variables $env and the flags $flags, a repair is signed by $by', ({ env, flags, by }) => {
  jest.replaceProperty(process, 'env', env);
  const repair = signed(new Command().exitOverride()).parse(['--reason', 'broken', ...flags], { from: 'user' });
  expect(repair.opts()).toEqual({ reason: 'broken', by });
});
