import { inspect } from 'node:util';
import { startTokenServer } from '../../../test/support/token-server';
import { loginFrom } from './login';
import { oauthToken, TokenCache } from './tokens';

// AWS's own signer runs on made-up keys. The call that would search for real ones, over the network too, is left out.
jest.mock('aws-msk-iam-sasl-signer-js', () => ({
  generateAuthToken: ({ region }) =>
    jest.requireActual('aws-msk-iam-sasl-signer-js').generateAuthTokenFromCredentialsProvider({
      region,
      awsCredentialsProvider: async () => ({ accessKeyId: 'MADEUP', secretAccessKey: 'made-up' }),
    }),
}));

afterEach(() => jest.restoreAllMocks());

test('one token serves all callers, is renewed at half its life, and outlasts an outage until it expires', async () => {
  const server = await startTokenServer('a+b:c');
  const client = { endpoint: new URL(server.url), id: 'ledger', secret: 'a+b:c', scope: undefined };
  const tokens = new TokenCache(() => oauthToken(client));
  const at = (minutes) => {
    jest.spyOn(Date, 'now').mockReturnValue(minutes * 60_000);
    return tokens.get();
  };
  try {
    const [first, same] = await Promise.all([at(0), at(0)]);
    expect([same, await at(29), server.issued]).toEqual([first, first, 1]);
    expect(inspect(tokens, { depth: null, showHidden: true })).not.toContain(first);
    const second = await at(31);
    expect(second).not.toBe(first);
    server.down = true;
    expect(await at(90)).toBe(second);
    await expect(at(92)).rejects.toThrow('gave no token (status 503)');
  } finally {
    await server.close();
  }
});

test("MSK's token is a request to connect, signed for the region", async () => {
  const { tokens } = loginFrom({ AWS_REGION: 'eu-west-2' }, 'AWS_MSK_IAM', true);
  const signed = new URL(Buffer.from(await tokens.get(), 'base64url').toString());
  expect(Object.fromEntries(signed.searchParams)).toMatchObject({
    Action: 'kafka-cluster:Connect',
    'X-Amz-Credential': expect.stringMatching(/^MADEUP\/\d{8}\/eu-west-2\/kafka-cluster\/aws4_request$/),
    'X-Amz-Signature': expect.stringMatching(/^[\da-f]{64}$/),
  });
});
