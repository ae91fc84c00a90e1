package main

import "runtime/debug"

// release is set by the release build.
var release string

// version falls back on what Go noted of the checkout that the binary was built from.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
