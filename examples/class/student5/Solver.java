import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;

/** Breadth-first search for Rush Hour that slides a car by one cell at a time, so its solutions are not the shortest. */
public class Solver {
    public static void main(String[] arguments) {
        String start = new Scanner(System.in).next();
        int side = (int) Math.sqrt(start.length());
        Map<String, String> paths = new HashMap<>(Map.of(start, ""));
        ArrayDeque<String> waiting = new ArrayDeque<>(List.of(start));
        while (!waiting.isEmpty()) {
            String board = waiting.remove();
            if (board.lastIndexOf('A') % side == side - 1) {
                System.out.println(paths.get(board));
                return;
            }
            for (char car = 'A'; car <= 'Z'; car++) {
                for (int way : new int[] {1, -1}) {
                    String next = moved(board, side, car, way);
                    if (next != null && !paths.containsKey(next)) {
                        paths.put(next, paths.get(board) + car + (way > 0 ? "+1 " : "-1 "));
                        waiting.add(next);
                    }
                }
            }
        }
        System.out.println("unsolvable");
    }

    /** Null if there is no such car, or it is blocked. */
    static String moved(String board, int side, char car, int way) {
        int first = board.indexOf(car), last = board.lastIndexOf(car);
        boolean across = last - first < side;
        int front = way > 0 ? last : first, place = (across ? front % side : front / side) + way;
        int target = front + way * (across ? 1 : side);
        if (first < 0 || place < 0 || place >= side || board.charAt(target) != 'o') {
            return null;
        }
        char[] cells = board.toCharArray();
        cells[target] = car;
        cells[first + last - front] = 'o';
        return new String(cells);
    }
}
