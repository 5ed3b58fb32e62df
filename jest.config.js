const shared = {
  testEnvironment: 'node',
  // Inside jest's sandbox a global costs a slow look-up at every use, which hot loops feel.
  sandboxInjectedGlobals: ['Math', 'Number'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  // Dynamic imports name the built file, as Node requires.
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  modulePathIgnorePatterns: ['<rootDir>/dist', '<rootDir>/.local'],
};

module.exports = {
  testTimeout: 120_000,
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['**/*.test.ts', '!**/*.(kafka|long).test.ts'] },
    { ...shared, displayName: 'kafka', testMatch: ['**/*.kafka.test.ts'] },
    { ...shared, displayName: 'long', testMatch: ['**/*.long.test.ts'] },
  ],
};
