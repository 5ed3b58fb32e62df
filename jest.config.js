const shared = {
  testEnvironment: 'node',
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  // Dynamic imports name the built file, as Node requires.
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  modulePathIgnorePatterns: ['<rootDir>/dist', '<rootDir>/.local'],
};

module.exports = {
  testTimeout: 120_000,
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['**/*.test.ts', '!**/*.kafka.test.ts'] },
    { ...shared, displayName: 'kafka', testMatch: ['**/*.kafka.test.ts'] },
  ],
};
