import { misconfigured } from '../runtime/errors';
import type { Variables } from '../runtime/hosting/variables';

/** What differs between machines. The `KAFKA_*` variables are read where the brokers are reached. */
export type Machine = Readonly<{
  usesKafka: boolean;
  registryUrl: string | null;
  registryAuth: Readonly<{ username: string; password: string }> | null;
  output: 'avro' | 'json';
  prefix: string;
  dataDir: string;
  /** Null unless one was named. */
  configFile: string | null;
  /** Null keeps the count that the deployment has. */
  partitions: number | null;
  replication: number | null;
  http: Readonly<{ host: string; port: number }>;
  peerToken: string | null;
}>;

const MAX_PARTITIONS = 1000;
const MAX_REPLICATION = 99;
const MAX_PORT = 65_535;

/** Refuses a wrong variable by name. An empty one counts as unset. */
export function readEnvironment(variables: Variables): Machine {
  const registryUrl = registryUrlFrom(variables.SCHEMA_REGISTRY_URL?.trim());
  const prefix = variables.STOCKLINE_PREFIX ?? '';
  if (!/^[\w.-]{0,100}$/.test(prefix))
    throw misconfigured('STOCKLINE_PREFIX must be up to 100 letters, digits, ".", "_" or "-"');
  return {
    usesKafka: Boolean(variables.KAFKA_BOOTSTRAP_SERVERS),
    registryUrl,
    registryAuth: registryAuthFrom(variables),
    output: outputFrom(variables.STOCKLINE_OUTPUT, registryUrl),
    prefix,
    dataDir: variables.STOCKLINE_DATA_DIR || '.stockline',
    configFile: variables.STOCKLINE_CONFIG || null,
    partitions: countFrom(variables, 'STOCKLINE_PARTITIONS', MAX_PARTITIONS),
    replication: countFrom(variables, 'STOCKLINE_REPLICATION', MAX_REPLICATION),
    http: addressFrom(variables.STOCKLINE_HTTP || '127.0.0.1:7410'),
    peerToken: variables.STOCKLINE_PEER_TOKEN || null,
  };
}

function registryUrlFrom(text: string | undefined): string | null {
  if (!text) return null;
  const url = URL.canParse(text) ? new URL(text) : null;
  // The value is never quoted, because it may hold a password.
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.search || url.hash) {
    throw misconfigured('SCHEMA_REGISTRY_URL must be one http or https URL, such as http://127.0.0.1:8081');
  }
  if (url.username || url.password) {
    throw misconfigured(
      'SCHEMA_REGISTRY_URL must not hold a login; set SCHEMA_REGISTRY_USER and SCHEMA_REGISTRY_PASSWORD',
    );
  }
  return text;
}

function registryAuthFrom(variables: Variables): Machine['registryAuth'] {
  const { SCHEMA_REGISTRY_USER: username, SCHEMA_REGISTRY_PASSWORD: password } = variables;
  if (username && password) return { username, password };
  if (username || password)
    throw misconfigured('SCHEMA_REGISTRY_USER and SCHEMA_REGISTRY_PASSWORD must be set together');
  return null;
}

function outputFrom(text: string | undefined, registryUrl: string | null): Machine['output'] {
  const output = text?.trim().toLowerCase() || (registryUrl === null ? 'json' : 'avro');
  if (output !== 'avro' && output !== 'json')
    throw misconfigured(`STOCKLINE_OUTPUT must be avro or json, not "${text}"`);
  if (output === 'avro' && registryUrl === null)
    throw misconfigured('STOCKLINE_OUTPUT is avro, which needs SCHEMA_REGISTRY_URL');
  return output;
}

export function countFrom(variables: Variables, name: string, most: number, least = 1): number | null {
  const text = variables[name]?.trim();
  if (!text) return null;
  if (/^(0|[1-9]\d*)$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw misconfigured(`${name} must be a whole number from ${least} to ${most}, not "${text}"`);
}

function addressFrom(text: string): Machine['http'] {
  const [, ipv6, name, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d+)$/i.exec(text.trim()) ?? [];
  const host = ipv6 ?? name;
  if (host && Number(port) <= MAX_PORT) return { host, port: Number(port) };
  throw misconfigured(`STOCKLINE_HTTP must be host:port, such as 127.0.0.1:7410, not "${text}"`);
}
