import { dirname } from 'node:path';

const manifest = require.resolve('stockline/package.json');

export const PACKAGE_ROOT = dirname(manifest);
export const VERSION: string = require(manifest).version;
