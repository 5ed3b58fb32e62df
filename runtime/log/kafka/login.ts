import { readFileSync } from 'node:fs';
import { misconfigured } from '../../errors';
import type { Variables } from '../../hosting/variables';
import { mskToken, type OAuthClient, oauthToken, TokenCache } from './tokens';

/** The password is behind a function, so that logging or inspecting the options cannot show it. */
export type PasswordLogin = Readonly<{ mechanism: string; username: string; password(): string }>;
/** Each extension is `name=value`. */
export type TokenLogin = Readonly<{ tokens: TokenCache; extensions: readonly string[] }>;
export type Login = PasswordLogin | TokenLogin;

/** The first is the default. */
export const MECHANISMS = ['SCRAM-SHA-512', 'SCRAM-SHA-256', 'PLAIN', 'OAUTHBEARER', 'AWS_MSK_IAM'];

const OAUTH = 'KAFKA_SASL_OAUTHBEARER';
const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const EXTENSION = /^(?!auth=)[A-Za-z]+=[ -~]+$/;

export function loginFrom(variables: Variables, mechanism: string, encrypted: boolean): Login {
  if (mechanism === 'AWS_MSK_IAM') {
    const region = variables.AWS_REGION || variables.AWS_DEFAULT_REGION;
    if (!region || !encrypted) throw misconfigured('AWS_MSK_IAM needs AWS_REGION, and the protocol SASL_SSL');
    return { tokens: new TokenCache(() => mskToken(region)), extensions: [] };
  }
  if (mechanism === 'OAUTHBEARER') {
    const client = oauthClientFrom(variables);
    return { tokens: new TokenCache(() => oauthToken(client)), extensions: extensionsFrom(variables) };
  }
  const username = variables.KAFKA_SASL_USERNAME;
  const password = secretFrom(variables, 'KAFKA_SASL_PASSWORD');
  if (!username || !password) {
    throw misconfigured('SASL needs KAFKA_SASL_USERNAME, and KAFKA_SASL_PASSWORD or KAFKA_SASL_PASSWORD_FILE');
  }
  return { mechanism, username, password: () => password };
}

function oauthClientFrom(variables: Variables): OAuthClient {
  const url = variables[`${OAUTH}_TOKEN_ENDPOINT_URL`] ?? '';
  const endpoint = URL.canParse(url) ? new URL(url) : null;
  const safe =
    endpoint?.protocol === 'https:' || (endpoint?.protocol === 'http:' && LOOPBACK_HOST.test(endpoint.hostname));
  if (!safe || endpoint.username || endpoint.password) {
    throw misconfigured(`${OAUTH}_TOKEN_ENDPOINT_URL must be an https address, with no login in it`);
  }
  const id = variables[`${OAUTH}_CLIENT_ID`];
  const secret = secretFrom(variables, `${OAUTH}_CLIENT_SECRET`);
  if (!id || !secret) {
    throw misconfigured(
      `OAUTHBEARER needs ${OAUTH}_CLIENT_ID, and ${OAUTH}_CLIENT_SECRET or ${OAUTH}_CLIENT_SECRET_FILE`,
    );
  }
  return { endpoint, id, secret, scope: variables[`${OAUTH}_SCOPE`] };
}

function extensionsFrom(variables: Variables): string[] {
  const extensions = (variables[`${OAUTH}_EXTENSIONS`] ?? '').split(/\s*,\s*/).filter(Boolean);
  if (extensions.every((extension) => EXTENSION.test(extension))) return extensions;
  throw misconfigured(`${OAUTH}_EXTENSIONS must be pairs of name=value, separated by commas`);
}

function secretFrom(variables: Variables, name: string): string | undefined {
  return variables[name] || fileNamedBy(variables, `${name}_FILE`)?.replace(/\r?\n$/, '');
}

export function fileNamedBy(variables: Variables, name: string): string | undefined {
  const path = variables[name];
  try {
    return path ? readFileSync(path, 'utf8') : undefined;
  } catch {
    // The value is not quoted, because it may be the secret itself, given in place of its path.
    throw misconfigured(`${name} must be the path of a file that can be read`);
  }
}
