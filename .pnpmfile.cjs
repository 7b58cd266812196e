/** A manifest as it is published: without what only a checkout uses, and for the addon with its ways to a binary. */
function beforePacking({ scripts: _scripts, devDependencies: _devDependencies, ...manifest }) {
  const isPublished = (key, value) => (key === '@temperkit/source' ? undefined : value);
  const published = JSON.parse(JSON.stringify(manifest, isPublished));
  if (manifest.name !== '@temperkit/native') return published;
  // tools/release/pack.ts names the platforms that it has binaries for.
  const platforms = process.env.TEMPERKIT_PLATFORMS?.split(' ').filter(Boolean) ?? [];
  const prebuilt = platforms.map((platform) => [`${manifest.name}-${platform}`, manifest.version]);
  return { ...published, scripts: { install: 'node install.mjs' }, optionalDependencies: Object.fromEntries(prebuilt) };
}

module.exports = { hooks: { beforePacking } };
