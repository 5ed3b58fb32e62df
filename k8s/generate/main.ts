import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { generatedFiles } from './files';
import { refuseNewPartitionCounts } from './partition-counts';

const files = generatedFiles();
for (const [path, text] of files)
  if (existsSync(path)) refuseNewPartitionCounts(path, readFileSync(path, 'utf8'), text);
for (const [path, text] of files) writeFileSync(path, text);
