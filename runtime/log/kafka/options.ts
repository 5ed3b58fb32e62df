import { type ConnectionOptions, createSecureContext } from 'node:tls';
import type { Logger } from 'pino';
import { messageOf, misconfigured } from '../../errors';
import type { Variables } from '../../hosting/variables';
import { fileNamedBy, type Login, loginFrom, MECHANISMS } from './login';

export type Address = Readonly<{ host: string; port: number }>;

/** Where the brokers are, and how to be let in. */
export type KafkaAccess = Readonly<{
  brokers: readonly Address[];
  clientId?: string;
  tls?: ConnectionOptions;
  login?: Login;
}>;

export type KafkaOptions = KafkaAccess &
  Readonly<{
    prefix: string;
    logger: Logger;
    /** Copies of each partition of a new topic. By default, one on each broker, up to three. */
    replication?: number;
    /** How long a call rides out failures. By default, long enough for a dead broker to be replaced as leader. */
    timeoutMs?: number;
  }>;

const PROTOCOLS = ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL'];
const ADDRESS = /^(?:[a-z_]+:\/\/)?(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i;

/** Reads the `KAFKA_*` variables. An empty variable counts as unset. */
export function kafkaOptionsFrom(variables: Variables): KafkaAccess {
  const protocol = oneOf(variables, 'KAFKA_SECURITY_PROTOCOL', PROTOCOLS);
  const secure = protocol.endsWith('SSL');
  const sasl = protocol.startsWith('SASL');
  // Going on without them would send in the clear, or anonymously, what the operator meant to protect.
  for (const [name, value] of Object.entries(variables)) {
    if (value && ((!secure && name.startsWith('KAFKA_SSL_')) || (!sasl && name.startsWith('KAFKA_SASL_')))) {
      throw misconfigured(`${name} is set, but KAFKA_SECURITY_PROTOCOL is ${protocol}, which does not use it`);
    }
  }
  return {
    brokers: brokersFrom(variables.KAFKA_BOOTSTRAP_SERVERS ?? ''),
    clientId: variables.KAFKA_CLIENT_ID || undefined,
    tls: secure ? tlsFrom(variables) : undefined,
    login: sasl ? loginFrom(variables, oneOf(variables, 'KAFKA_SASL_MECHANISM', MECHANISMS), secure) : undefined,
  };
}

/** The first choice is the default. */
function oneOf(variables: Variables, name: string, choices: readonly string[]): string {
  const choice = variables[name]?.trim().toUpperCase() || choices[0];
  if (choice === undefined || !choices.includes(choice))
    throw misconfigured(`${name} must be one of ${choices.join(', ')}`);
  return choice;
}

function brokersFrom(list: string): Address[] {
  const entries = list.split(/[\s,]+/).filter(Boolean);
  if (entries.length === 0) throw misconfigured('KAFKA_BOOTSTRAP_SERVERS names no broker');
  return entries.map((entry, index) => {
    const [, ipv6, name, digits = '9092'] = ADDRESS.exec(entry) ?? [];
    const host = ipv6 ?? name;
    const port = Number(digits);
    // The entry is not quoted, because a malformed one may be a URL with a password in it.
    if (!host || port < 1 || port > 65_535)
      throw misconfigured(`entry ${index + 1} of KAFKA_BOOTSTRAP_SERVERS is not host:port`);
    return { host, port };
  });
}

function tlsFrom(variables: Variables): ConnectionOptions {
  const ca = fileNamedBy(variables, 'KAFKA_SSL_CA_LOCATION');
  const cert = fileNamedBy(variables, 'KAFKA_SSL_CERTIFICATE_LOCATION');
  const key = fileNamedBy(variables, 'KAFKA_SSL_KEY_LOCATION');
  if (ca !== undefined && !ca.includes('-----BEGIN')) throw misconfigured('KAFKA_SSL_CA_LOCATION must name a PEM file');
  if (!cert !== !key)
    throw misconfigured('KAFKA_SSL_CERTIFICATE_LOCATION and KAFKA_SSL_KEY_LOCATION must be set together');
  try {
    return { secureContext: createSecureContext({ ca, cert, key, passphrase: variables.KAFKA_SSL_KEY_PASSWORD }) };
  } catch (error) {
    throw misconfigured(`the client certificate or its key (KAFKA_SSL_*) cannot be used: ${messageOf(error)}`);
  }
}
