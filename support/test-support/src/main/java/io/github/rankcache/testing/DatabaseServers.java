package io.github.rankcache.testing;

import static io.github.rankcache.localredis.Machine.LOOPBACK;

import io.github.rankcache.localredis.ChildProcess;
import io.github.rankcache.localredis.Machine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Starts database servers in temporary folders, with durability traded for speed. */
final class DatabaseServers {

    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));
    private static final Map<TestDatabase, Integer> PORTS = new EnumMap<>(TestDatabase.class);

    private DatabaseServers() {}

    static synchronized int port(TestDatabase kind) {
        return PORTS.computeIfAbsent(kind, DatabaseServers::start);
    }

    private static int start(TestDatabase kind) {
        int port = Machine.freePort();
        Path folder = Machine.tempFolder("sql");
        switch (kind) {
            case H2 -> throw new IllegalArgumentException("H2 runs in process and has no port");
            case POSTGRESQL -> startPostgresql(folder, port);
            case MYSQL -> startMysql(folder, port);
            case MARIADB -> startMariadb(folder, port);
        }
        return port;
    }

    static ChildProcess startPostgresql(Path folder, int port) {
        List<String> asUser = ROOT ? handToNobody(folder) : List.of();
        String initdb = Programs.find("postgresql", "initdb", "PostgreSQL").toString();
        ChildProcess.run(join(
                asUser,
                initdb,
                "--pgdata=" + folder,
                "--username=postgres",
                "--auth=trust",
                "--encoding=UTF8",
                "--no-locale",
                "--no-sync"));
        return servePostgresql(asUser, folder, port, "ready to accept connections");
    }

    /** Copies a running PostgreSQL, and starts the copy as its streaming replica. */
    static ChildProcess startPostgresqlReplica(int primaryPort, Path folder, int port) {
        List<String> asUser = ROOT ? handToNobody(folder) : List.of();
        ChildProcess.run(join(
                asUser,
                Programs.find("postgresql", "pg_basebackup", "PostgreSQL").toString(),
                "--host=" + LOOPBACK,
                "--port=" + primaryPort,
                "--username=postgres",
                "--pgdata=" + folder,
                "--checkpoint=fast",
                "--no-sync",
                "--write-recovery-conf"));
        return servePostgresql(asUser, folder, port, "ready to accept read");
    }

    private static ChildProcess servePostgresql(List<String> asUser, Path folder, int port, String readyLine) {
        ChildProcess server = new ChildProcess(join(
                asUser,
                Programs.find("postgresql", "postgres", "PostgreSQL").toString(),
                "-D" + folder,
                "--listen_addresses=" + LOOPBACK,
                "--port=" + port,
                "--unix_socket_directories=",
                "--dynamic_shared_memory_type=mmap",
                "--max_connections=300",
                "--fsync=" + Boolean.getBoolean("rankcache.test.durable"),
                "--full_page_writes=" + Boolean.getBoolean("rankcache.test.durable")));
        server.awaitLine(readyLine);
        return server;
    }

    /** Starts a PgBouncer in transaction mode, whose clients all share one connection to each database. */
    static ChildProcess startPgBouncer(int port) {
        Path folder = Machine.tempFolder("pgbouncer");
        Path settings = folder.resolve("pgbouncer.ini");
        try {
            Files.write(
                    settings,
                    List.of(
                            "[databases]",
                            "* = host=" + LOOPBACK + " port=" + port(TestDatabase.POSTGRESQL) + " user=postgres",
                            "[pgbouncer]",
                            "listen_addr = " + LOOPBACK,
                            "listen_port = " + port,
                            "unix_socket_dir =",
                            "auth_type = any",
                            "pool_mode = transaction",
                            "default_pool_size = 1",
                            "ignore_startup_parameters = extra_float_digits"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ChildProcess pooler = new ChildProcess(join(
                ROOT ? handToNobody(folder) : List.of(),
                Programs.find("pgbouncer", "pgbouncer", "PgBouncer").toString(),
                settings.toString()));
        pooler.awaitLine("process up");
        return pooler;
    }

    /**
     * PostgreSQL and PgBouncer refuse to run as root. Returns the start of a command that runs as the folder's new
     * owner.
     */
    private static List<String> handToNobody(Path folder) {
        try {
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups");
    }

    private static void startMysql(Path folder, int port) {
        List<String> mysqld = join(
                innodb(Programs.find("mysql", "mysqld", "^(?!.*MariaDB).* Ver "), folder),
                "--innodb-redo-log-capacity=32M",
                "--skip-log-bin");
        ChildProcess.run(join(mysqld, "--initialize-insecure"));
        serve(join(mysqld, "--loose-mysqlx=OFF"), folder, port, "mysqld: ready for connections");
    }

    private static void startMariadb(Path folder, int port) {
        List<String> mariadbd = join(
                innodb(Programs.find("mariadb", "mariadbd", "MariaDB"), folder),
                "--innodb-log-file-size=16M",
                "--character-set-server=utf8mb4",
                // Without accounts there are no system tables to install.
                "--skip-grant-tables");
        try {
            Files.createDirectories(folder.resolve("data/mysql"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        serve(mariadbd, folder, port, "ready for connections");
    }

    private static List<String> innodb(Path server, Path folder) {
        List<String> command = List.of(
                server.toString(),
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                "--tmpdir=" + folder,
                "--performance-schema=OFF",
                "--innodb-flush-log-at-trx-commit=0",
                "--innodb-flush-method=nosync",
                "--innodb-doublewrite=OFF",
                "--innodb-use-native-aio=OFF");
        return ROOT ? join(command, "--user=root") : command;
    }

    private static void serve(List<String> server, Path folder, int port, String readyLine) {
        new ChildProcess(join(
                        server,
                        "--bind-address=" + LOOPBACK,
                        "--port=" + port,
                        "--socket=" + folder.resolve("s"),
                        "--max-connections=300"))
                .awaitLine(readyLine);
    }

    private static List<String> join(List<String> start, String... rest) {
        List<String> command = new ArrayList<>(start);
        command.addAll(List.of(rest));
        return command;
    }
}
