// SPDX-License-Identifier: GPL-2.0-only

/** Asks whether a file can be read, three calls deep, for longer than the recorder waits to name an event. */
public class Tower {
	static void top() { new java.io.File("/tower").canRead(); }
	static void storey() { top(); }
	static void base() { storey(); }

	public static void main(String[] arguments) throws InterruptedException {
		for (int i = 0; i < 20; i++) {
			base();
			Thread.sleep(50);
		}
	}
}
